// Scratch files that must not outlast a process which is stopped.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace leaklab::host {

// While one exists, its file is removed if SIGINT, SIGTERM or SIGHUP ends the process.
class Leftover {
 public:
  explicit Leftover(const std::filesystem::path& file);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

  struct Slot;

 private:
  Slot* slot_ = nullptr;
};

// Lets this process clear up after those that it forks from now on, however they end.
void share_leftovers();

// Safe in a signal handler.
void remove_leftovers(pid_t owner);

}  // namespace leaklab::host
