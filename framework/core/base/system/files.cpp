#include "system/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <leaklab/error.hpp>

#include <array>
#include <cerrno>
#include <cstring>

namespace leaklab::host {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string cannot(const std::string& verb, const fs::path& file) {
  const std::string reason = std::strerror(errno);
  return "cannot " + verb + " " + file.string() + ": " + reason;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string read_file(const fs::path& file) {
  const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) throw BadInput(cannot("read", file));
  return read_rest(input.get(), file);
}

std::string read_rest(int descriptor, const fs::path& file) {
  std::string bytes;
  std::array<char, 65536> block{};
  for (;;) {
    const ssize_t got = read(descriptor, block.data(), block.size());
    if (got == 0) return bytes;
    if (got < 0 && errno != EINTR) throw BadInput(cannot("read", file));
    if (got > 0) bytes.append(block.data(), got);
  }
}

}  // namespace leaklab::host
