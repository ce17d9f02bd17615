#include "store/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <leaklab/error.hpp>

#include "digest/digest.hpp"
#include "store/encoding.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "leaklab journal 1\n";
constexpr std::size_t length_size = 8;
constexpr std::size_t checksum_size = 32;

fs::path journal_of(const fs::path& results) {
  return fs::weakly_canonical(fs::absolute(results)).string() + ".journal";
}

// Calls `visit` on each whole record, and gives the length up to the first torn one.
template <class Visit>
std::size_t scan(std::string_view bytes, const fs::path& file, const Visit& visit) {
  if (first_line.starts_with(bytes)) return 0;
  if (!bytes.starts_with(first_line)) {
    throw BadInput(file.string() + " is no journal of this leaklab; move it away");
  }
  std::size_t end = first_line.size();
  while (bytes.size() - end >= length_size + checksum_size) {
    const std::size_t start = end + length_size + checksum_size;
    const std::string_view record = bytes.substr(start, Decoder(bytes.substr(end)).count());
    if (digest(record) != bytes.substr(end + length_size, checksum_size)) break;
    visit(record);
    end = start + record.size();
  }
  return end;
}

}  // namespace

std::vector<CellResult> read_journal(const fs::path& results) {
  const fs::path file = journal_of(results);
  std::string bytes;
  try {
    bytes = read_file(file);
  } catch (const BadInput&) {
    if (fs::exists(file)) throw;
  }
  std::vector<CellResult> cells;
  SetupPool pool;
  scan(bytes, file, [&](std::string_view record) { cells.push_back(Decoder(record).cell(pool)); });
  return cells;
}

Journal::Journal(const fs::path& results) : file_(journal_of(results)) {
  lock(results);
  const std::size_t whole =
      scan(read_file(file_), file_, [&](std::string_view) { empty_ = false; });
  if (ftruncate(descriptor_.get(), static_cast<off_t>(whole)) != 0 ||
      (whole == 0 && !write_all(descriptor_.get(), first_line))) {
    throw std::runtime_error(cannot("write", file_));
  }
}

void Journal::lock(const fs::path& results) {
  // The last holder may have removed the file between our opening and locking it.
  struct stat held{};
  struct stat named{};
  // The journal holds what the results hold, so it is no more readable than they are.
  const mode_t mode = stat(results.c_str(), &named) == 0 ? (named.st_mode & 0666) | 0600 : 0666;
  do {
    descriptor_ = Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, mode));
    if (!descriptor_) throw BadInput(cannot("write beside", results));
    if (flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) throw BadInput(cannot("lock", file_));
      throw BadInput("another run is writing " + results.string() + "; wait, or use another --out");
    }
    fstat(descriptor_.get(), &held);
  } while (stat(file_.c_str(), &named) != 0 || named.st_ino != held.st_ino);
}

Journal::~Journal() {
  if (empty_) unlink(file_.c_str());
}

void Journal::append(const CellResult& cell) {
  Encoder record;
  record.cell(cell);
  Encoder length;
  length.count(record.bytes().size());
  empty_ = false;
  if (!write_all(descriptor_.get(), length.bytes() + digest(record.bytes()) + record.bytes())) {
    throw std::runtime_error(cannot("write", file_));
  }
  // A write outlives a killed process. Outliving a power cut costs a sync, so do it once a second.
  const auto now = std::chrono::steady_clock::now();
  if (now - synced_ < std::chrono::seconds(1)) return;
  if (fdatasync(descriptor_.get()) != 0) throw std::runtime_error(cannot("write", file_));
  synced_ = now;
}

void Journal::clear() {
  if (ftruncate(descriptor_.get(), first_line.size()) != 0) {
    throw std::runtime_error(cannot("write", file_));
  }
  empty_ = true;
}

}  // namespace leaklab::host
