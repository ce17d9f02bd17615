#include "runner/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <iostream>
#include <utility>

namespace leaklab::host {
namespace {

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

bool on_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

Progress::Progress(std::size_t total) : total_(total), terminal_(on_terminal()) {}

Progress::~Progress() { erase_bar(); }

void Progress::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::cerr << "\r\033[K";
}

void Progress::update(std::size_t done, double running) {
  using namespace std::chrono_literals;
  const auto now = Clock::now();
  const bool finished = done == total_;
  if (!terminal_ && done == shown_done_) return;
  if (!finished && now - shown_at_ < (terminal_ ? 100ms : 2000ms)) return;
  shown_at_ = now;
  shown_done_ = done;

  const double elapsed = std::chrono::duration<double>(now - started_).count();
  const double share = (static_cast<double>(done) + running) / static_cast<double>(total_);
  std::string line = fmt::format("{}/{} cells", done, total_);
  if (finished) {
    line += " in " + duration_text(elapsed);
  } else if (share > 0) {
    line += ", " + duration_text(elapsed * (1 - share) / share) + " left";
  }
  erase_bar();
  if (!terminal_ || finished) {
    std::cerr << line + "\n";
    return;
  }
  constexpr std::size_t width = 30;
  const std::string filled(static_cast<std::size_t>(share * width), '#');
  std::cerr << fmt::format("[{:.<{}}] {}", filled, width, line);
  bar_shown_ = true;
}

void Progress::say(const std::string& line) {
  constexpr std::size_t most_lines = 20;
  if (said_.size() > most_lines || !said_.insert(line).second) return;
  erase_bar();
  std::cerr << (said_.size() > most_lines ? "more messages are in the results" : line) + "\n";
}

}  // namespace leaklab::host
