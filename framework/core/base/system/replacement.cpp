#include "system/replacement.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <leaklab/error.hpp>

#include <array>
#include <cerrno>

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

struct Mark {
  std::string_view start;
  Content content;
  const char* name;
};

constexpr std::array marks{Mark{"leaklab-ledger ", Content::ledger, "a ledger"},
                           Mark{"leaklab fit ", Content::fit, "a saved fit"},
                           Mark{"\x89HDF\r\n\x1A\n", Content::results, "an HDF5 file"},
                           Mark{"leaklab journal ", Content::journal, "a journal of results"}};

Mark mark_of(std::string_view bytes) {
  for (const Mark& mark : marks) {
    if (bytes.starts_with(mark.start)) return mark;
  }
  return {"", Content::other, ""};
}

fs::path target_of(const fs::path& file) {
  std::error_code error;
  return fs::is_regular_file(file, error) ? fs::canonical(file) : fs::absolute(file);
}

// One name, so that what killed writers leave does not pile up.
fs::path partial_of(const fs::path& target) { return target.string() + ".partial"; }

// False if its writer lives.
bool remove_abandoned(const fs::path& partial, LockLink& link) {
  const Descriptor left(open(partial.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!left && errno == ENOENT) return true;
  if (left && try_lock(left.get(), link) == Locking::busy) return false;
  if (left && !still_named(left.get(), partial)) return true;
  if (unlink(partial.c_str()) != 0 && errno != ENOENT) throw BadInput(cannot("remove", partial));
  return true;
}

// Always a new file: whoever could open an old one might still hold it open.
Descriptor create_partial(const fs::path& file, const fs::path& partial, mode_t mode,
                          LockLink& link) {
  for (;;) {
    Descriptor output(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!output && errno != EEXIST) throw BadInput(cannot("write", file));
    if (output ? try_lock(output.get(), link) == Locking::busy : !remove_abandoned(partial, link)) {
      throw BadInput("another process is writing " + file.string());
    }
    if (output && still_named(output.get(), partial)) return output;
  }
}

Mark mark_of_file(const fs::path& file) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return mark_of("");
  std::array<char, 16> start{};
  const Descriptor old(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t got = old ? read(old.get(), start.data(), start.size()) : -1;
  if (got < 0 && errno == ENOENT) return mark_of("");
  if (got < 0) throw BadInput(cannot("read", file) + "; it may be a ledger, so it is not replaced");
  return mark_of({start.data(), static_cast<std::size_t>(got)});
}

}  // namespace

void check_replaceable(const fs::path& file, Content content) {
  const fs::path partial = partial_of(target_of(file));
  if (content != Content::ledger && mark_of_file(partial).content == Content::ledger) {
    throw BadInput(partial.string() + " is a ledger, and is not replaced; name another file");
  }
  const Mark mark = mark_of_file(file);
  if (mark.content == Content::other || mark.content == content) return;
  throw BadInput(file.string() + " is " + mark.name + ", and is not replaced; name another file");
}

Replacement::Replacement(fs::path file, std::string_view bytes, Content content)
    : file_(std::move(file)), target_(target_of(file_)), link_(partial_of(target_)) {
  struct stat old{};
  const bool exists = stat(file_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const Descriptor stream(open(file_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), bytes)) throw BadInput(cannot("write", file_));
    return;
  }
  check_replaceable(file_, content);
  mode_t mode = exists ? old.st_mode & 0777 : 0666;
  if (content == Content::fit) mode = 0600;
  output_ = create_partial(file_, partial_of(target_), mode, link_);
  if (exists || content == Content::fit) fchmod(output_.get(), mode);  // whatever the umask
  if (!write_all(output_.get(), bytes) || fsync(output_.get()) != 0) {
    const std::string message = cannot("write", file_);
    unlink(partial_of(target_).c_str());
    throw std::runtime_error(message);
  }
}

Replacement::~Replacement() {
  if (output_) unlink(partial_of(target_).c_str());
}

void Replacement::commit() {
  if (!output_) return;
  if (!still_named(output_.get(), partial_of(target_))) {
    output_ = Descriptor();
    throw std::runtime_error("another process is writing " + file_.string());
  }
  if (rename(partial_of(target_).c_str(), target_.c_str()) != 0) {
    throw std::runtime_error(cannot("write", file_));
  }
  output_ = Descriptor();
  const Descriptor folder(open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

void replace_file(const fs::path& file, std::string_view bytes) {
  Replacement(file, bytes, mark_of(bytes).content).commit();
}

}  // namespace leaklab::host
