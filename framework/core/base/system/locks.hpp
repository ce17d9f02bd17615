// Locks between processes, also on file systems without flock, as Lustre and NFS can be mounted.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace leaklab::host {

// The symbolic link FILE.held, whose text names the process that made it. Making a link is atomic
// on network file systems too. The link of a process that has died on this machine is removed.
class LockLink {
 public:
  enum class State : std::uint8_t {
    ours,
    held,            // by a living process
    held_elsewhere,  // by a process that cannot be seen from here, and may be dead
    impossible       // errno says why
  };

  explicit LockLink(const std::filesystem::path& file) : link_(file.string() + ".held") {}
  LockLink(const LockLink&) = delete;
  LockLink& operator=(const LockLink&) = delete;
  ~LockLink();

  State try_take();

  const std::filesystem::path& path() const { return link_; }
  const std::string& holder() const { return holder_; }  // whom the last try met
  std::string holder_machine() const { return holder_.substr(0, holder_.find(' ')); }

 private:
  std::filesystem::path link_;
  std::string holder_;
  bool ours_ = false;
};

enum class Locking : std::uint8_t {
  taken,
  busy,
  unsure  // nothing shows whether another process writes
};

// Locks an open file by flock, until it is closed, or where there is no flock by `link`.
Locking try_lock(int descriptor, LockLink& link);

// Whether `file` still names what is open; its last holder may have moved or removed it.
bool still_named(int descriptor, const std::filesystem::path& file);

}  // namespace leaklab::host
