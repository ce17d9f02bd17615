// How commands survive their plugins.
#pragma once

#include "shell/command.hpp"

namespace leaklab::cli {

// The command, with --timeout, in a process of its own. For one that calls plugins without workers.
std::unique_ptr<Command> supervised(std::unique_ptr<Command> command);

// While one exists, this process tries each library in a process of its own
// before it loads it, and throws if the library exits, crashes or hangs there.
class LoadRehearsal {
 public:
  LoadRehearsal(std::filesystem::path bundled, double seconds);
  LoadRehearsal(const LoadRehearsal&) = delete;
  LoadRehearsal& operator=(const LoadRehearsal&) = delete;
  ~LoadRehearsal();

  // Whether one of them lay outside `bundled`.
  bool needed() const { return needed_; }

 private:
  bool needed_ = false;
};

}  // namespace leaklab::cli
