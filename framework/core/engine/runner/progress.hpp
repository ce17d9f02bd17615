// Progress on stderr: a bar with the time left on a terminal, plain lines elsewhere.
#pragma once

#include <chrono>
#include <set>
#include <string>

namespace leaklab::host {

class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `running` is the finished share of the cells under way.
  void update(std::size_t done, double running = 0);

  // Shows a line unless it was shown before, or many have been.
  void say(const std::string& line);

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  std::size_t total_;
  bool terminal_;
  bool bar_shown_ = false;
  std::size_t shown_done_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_at_ = started_;
  std::set<std::string> said_;
};

}  // namespace leaklab::host
