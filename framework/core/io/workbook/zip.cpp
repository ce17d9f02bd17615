#include "workbook/zip.hpp"

#include <leaklab/error.hpp>

#if LEAKLAB_MINIZIP
#include <minizip/unzip.h>
#endif

#include <array>

#include "tables/unicode.hpp"

namespace leaklab::tables {

void Zip::refuse() const {
  throw BadInput(label_ +
                 ": it cannot be read as an .xlsx workbook: it is damaged or cut short; save it "
                 "again, or as CSV");
}

#if LEAKLAB_MINIZIP

Zip::Zip(host::Descriptor file, std::string label)
    : file_(std::move(file)), label_(std::move(label)) {
  unzFile archive = unzOpen64(("/dev/fd/" + std::to_string(file_.get())).c_str());
  if (archive == nullptr) refuse();
  archive_.reset(archive, &unzClose);
}

bool Zip::open(const std::string& name) {
  unzFile archive = archive_.get();
  if (std::exchange(reading_, false)) unzCloseCurrentFile(archive);
  std::array<char, 512> found{};
  // The versions of minizip differ in what unzLocateFile takes.
  for (int status = unzGoToFirstFile(archive); status == UNZ_OK;
       status = unzGoToNextFile(archive)) {
    unz_file_info64 facts{};
    found.fill(0);
    status = unzGetCurrentFileInfo64(archive, &facts, found.data(), found.size() - 1, nullptr, 0,
                                     nullptr, 0);
    if (status != UNZ_OK) refuse();
    if (ascii_lower(found.data()) != ascii_lower(name)) continue;
    if (unzOpenCurrentFile(archive) != UNZ_OK) refuse();
    return reading_ = true;
  }
  return false;
}

bool Zip::read(std::string& bytes) {
  if (!reading_) return false;
  constexpr unsigned block = 1 << 15;
  const std::size_t before = bytes.size();
  bytes.resize(before + block);
  const int got = unzReadCurrentFile(archive_.get(), &bytes[before], block);
  if (got < 0) refuse();
  bytes.resize(before + static_cast<std::size_t>(got));
  reading_ = got > 0;
  if (!reading_ && unzCloseCurrentFile(archive_.get()) != UNZ_OK) refuse();
  return reading_;
}

#else

Zip::Zip(host::Descriptor file, std::string label)
    : file_(std::move(file)), label_(std::move(label)) {
  throw BadInput(
      label_ +
      ": it is a zip archive, as an .xlsx workbook is, and this leaklab was built without "
      "minizip. Save it as CSV, or install minizip (Debian's libminizip-dev) and build "
      "again");
}

bool Zip::open(const std::string& /*name*/) { return reading_; }
bool Zip::read(std::string& /*bytes*/) { return reading_; }

#endif

}  // namespace leaklab::tables
