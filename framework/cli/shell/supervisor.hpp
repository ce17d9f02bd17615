// Runs work in a process of its own, so that a plugin which exits, crashes or hangs is reported.
#pragma once

#include <functional>
#include <string>

namespace leaklab::cli {

struct Ending {
  int status = 0;       // what the work gave, if it came to its end
  int signal = 0;       // or the signal that stopped us
  std::string failure;  // or what went wrong
};

// Afterwards neither that process, nor a program that it started, nor a half-written file is left.
// `work` must not throw. 0 seconds is no limit.
Ending supervise(const std::function<int()>& work, double seconds);

}  // namespace leaklab::cli
