#include "store/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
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
  std::string bytes;
  std::array<char, 65536> block{};
  for (;;) {
    const ssize_t got = read(input.get(), block.data(), block.size());
    if (got == 0) return bytes;
    if (got < 0 && errno != EINTR) throw BadInput(cannot("read", file));
    if (got > 0) bytes.append(block.data(), got);
  }
}

void replace_file(const fs::path& file, std::string_view bytes, unsigned permissions) {
  struct stat old{};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    // A pipe or a device is written to, never replaced.
    const Descriptor stream(open(file.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), bytes)) throw BadInput(cannot("write", file));
    return;
  }
  const fs::path target = exists ? fs::canonical(file) : fs::absolute(file);
  // One name, so that what a killed writer leaves is reused and does not pile up.
  const fs::path partial = target.string() + ".partial";
  const Descriptor output(
      open(partial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, permissions));
  if (!output) throw BadInput(cannot("write", file));
  if (flock(output.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw BadInput("another process is writing " + file.string());
  }
  if (exists) fchmod(output.get(), old.st_mode & 0777);
  if (ftruncate(output.get(), 0) != 0 || !write_all(output.get(), bytes) ||
      fsync(output.get()) != 0 || rename(partial.c_str(), target.c_str()) != 0) {
    const std::string message = cannot("write", file);
    unlink(partial.c_str());
    throw std::runtime_error(message);
  }
  const Descriptor folder(open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

}  // namespace leaklab::host
