#include "tables/byte_input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <cerrno>
#include <new>
#include <system_error>

#include "tables/collector.hpp"
#include "tables/format.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

[[noreturn]] void fail(const std::string& label, int error) {
  throw BadInput(
      fmt::format("{}: cannot read it: {}", label, std::system_category().message(error)));
}

}  // namespace

ByteInput::ByteInput(const std::string& path, Clue clue, Privacy privacy)
    : path_(path),
      label_(path == "-" ? "stdin" : path),
      clue_(clue),
      privacy_(privacy),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail(label_, errno);
  struct stat facts{};
  if (fstat(descriptor_, &facts) == 0 && S_ISREG(facts.st_mode)) {
    file_size_ = static_cast<std::size_t>(facts.st_size);
  }
  if (clue == Clue::name && !ascii_lower(path).ends_with(".gz")) return;
  unpacker_ = gzdopen(descriptor_, "rb");
  if (unpacker_ == nullptr) {
    close(descriptor_);
    throw std::bad_alloc();
  }
  gzbuffer(unpacker_, 1U << 15);
}

ByteInput::~ByteInput() { close_file(); }

void ByteInput::close_file() {
  if (unpacker_ != nullptr) {
    gzclose(std::exchange(unpacker_, nullptr));
  } else {
    close(descriptor_);
  }
}

std::size_t ByteInput::read_some(char* bytes, std::size_t count) {
  if (unpacker_ == nullptr) {
    const ssize_t got = ::read(descriptor_, bytes, count);
    if (got < 0) fail(label_, errno);
    return static_cast<std::size_t>(got);
  }
  const int got = gzread(unpacker_, bytes, static_cast<unsigned>(std::min(count, 64 * mebibyte)));
  int status = Z_OK;
  gzerror(unpacker_, &status);
  if (status == Z_ERRNO) fail(label_, errno);
  if (got < 0 || status != Z_OK) throw BadInput(label_ + ": the gzip data is damaged or cut short");
  return static_cast<std::size_t>(got);
}

std::size_t ByteInput::read(char* bytes, std::size_t count) {
  while (more_ && peeked_.size() < count && more_(peeked_)) {
  }
  std::size_t done = peeked_.copy(bytes, count);
  peeked_.erase(0, done);
  while (!more_ && done < count) {
    const std::size_t got = read_some(bytes + done, count - done);
    if (got == 0) break;
    done += got;
  }
  return done;
}

std::string_view ByteInput::peek(std::size_t count) {
  std::string next(count, '\0');
  next.resize(read(next.data(), count));
  return std::string_view(peeked_.insert(0, next)).substr(0, count);
}

void ByteInput::seek(std::size_t offset) {
  peeked_.clear();
  const auto target = static_cast<off_t>(offset);
  const off_t reached = unpacker_ != nullptr ? gzseek(unpacker_, target, SEEK_SET)
                                             : lseek(descriptor_, target, SEEK_SET);
  if (reached < 0) throw BadInput(label_ + ": this layout cannot be read from a pipe; give a file");
}

void ByteInput::copy_into_memory() {
  host::Descriptor copy(memfd_create("table", MFD_CLOEXEC));
  if (!copy) fail(label_, errno);
  const std::size_t limit = table_memory();
  std::string block(mebibyte, '\0');
  std::size_t size = 0;
  while (const std::size_t got = read(block.data(), block.size())) {
    size += got;
    need(size <= limit,
         "{}: from a pipe or gzip this format is held in memory, and it is over the limit of {} "
         "MiB; "
         "give a plain file",
         label_, limit / mebibyte);
    if (!host::write_all(copy.get(), {block.data(), got})) fail(label_, errno);
  }
  close_file();
  descriptor_ = copy.release();
  file_size_ = size;
  seek(0);
}

void ByteInput::make_rewindable() {
  if (file_size_ == 0 || path_ == "-") copy_into_memory();
}

host::Descriptor ByteInput::whole_file() {
  make_rewindable();
  if (unpacker_ != nullptr && gzdirect(unpacker_) == 0) copy_into_memory();
  host::Descriptor own(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0));
  if (!own) fail(label_, errno);
  return own;
}

void ByteInput::replace_by(std::function<bool(std::string&)> more) {
  more_ = std::move(more);
  peeked_.clear();
  file_size_ = 0;
  clue_ = Clue::name;  // a cell is no byte-order mark
}

std::string ByteInput::quoted(std::string_view text) const {
  return guarded() ? "(not shown)" : shown(text);
}

std::optional<double> ByteInput::fraction_read() const {
  if (file_size_ == 0) return std::nullopt;
  return static_cast<double>(lseek(descriptor_, 0, SEEK_CUR)) / static_cast<double>(file_size_);
}

}  // namespace leaklab::tables
