// Progress and messages on stderr: a bar with the time left on a terminal, plain lines elsewhere.
#pragma once

#include <leaklab/observer.hpp>

#include <chrono>

namespace leaklab::cli {

class Terminal {
 public:
  void show(const Progress& progress);
  void show(const Message& message);
  void say(const std::string& line);
  void erase_bar();

 private:
  using Clock = std::chrono::steady_clock;

  bool bar_shown_ = false;
  Progress last_;
  std::string last_line_;
  Clock::time_point started_;  // of the stage
  Clock::time_point shown_at_ = Clock::now();
  std::size_t messages_ = 0;
  std::size_t counts_ = 0;
};

}  // namespace leaklab::cli
