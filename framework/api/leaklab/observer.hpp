// How a program follows a job, and stops it. The library itself prints nothing.
#pragma once

#include <leaklab/evidence.hpp>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace leaklab {

// Here and in errors, a word such as ‹timeout› names a member of a request or of the options.
struct Message {
  enum class Level : std::uint8_t { note, warning, failure };  // a failure is of one cell
  Level level = Level::warning;
  std::string text;
  std::size_t count = 1;
};

using Messages = std::vector<Message>;

// A worker crashed, exited or passed a limit.
struct WorkerLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Progress {
  std::string stage;  // what is counted, such as "cells", or else what is under way
  std::size_t done = 0;
  std::size_t total = 0;      // 0 if it is not known
  double fraction = unknown;  // of the stage
  std::string within{};       // what a cell that is under way is at, such as its tuning
};

// Any of these may be left empty. One job calls them one at a time, from any thread. They must
// not throw.
struct Observer {
  std::function<void(const Progress&)> progress{};
  // Gets a message when it first comes. One that came again is passed once more when the job ends,
  // with its count.
  std::function<void(const Message&)> message{};
  // Is asked many times a second. Once it gives true, the job throws Cancelled.
  std::function<bool()> cancelled{};
};

}  // namespace leaklab
