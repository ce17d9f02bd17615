#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <leaklab/render.hpp>

#include <iostream>
#include <sstream>

#include "shell/shell.hpp"

namespace leaklab::cli {
namespace {

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

// 0 if stderr is no terminal.
std::size_t terminal_width() {
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
      (kind != nullptr && std::string_view(kind) == "dumb"))
    return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void Terminal::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::cerr << "\r\033[K";
}

void Terminal::say(const std::string& line) {
  erase_bar();
  std::cerr << line + "\n";
}

void Terminal::show(const Progress& progress) {
  using namespace std::chrono_literals;
  const auto now = Clock::now();
  if (progress.stage != last_.stage || progress.done < last_.done) started_ = now;
  last_ = progress;
  // A run counts its cells in a log too, and says when it is through; a short job stays silent.
  const bool cells = progress.stage == "cells";
  const bool finished = cells && progress.total > 0 && progress.done == progress.total;
  const std::size_t width = terminal_width();
  if (!finished && now - shown_at_ < (width > 0 ? 100ms : cells ? 2000ms : 10'000ms)) return;

  std::ostringstream words;
  print_text(progress, words);
  if (!progress.within.empty()) words << " (" << progress.within << ')';
  std::string line = words.str();
  if (std::exchange(last_line_, line) == line && (finished || (cells && width == 0))) return;
  shown_at_ = now;
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  const double share = progress.total > 0 ? progress.fraction : 0;
  if (finished) line += " in " + duration_text(elapsed);
  if (progress.total == 0) line += ", for " + duration_text(elapsed);
  if (!finished && share > 0) line += ", " + duration_text(elapsed * (1 - share) / share) + " left";
  if (width == 0 || finished) return say(line);
  if (progress.fraction >= 0) {
    line = fmt::format("[{:.<30}] {}",
                       std::string(static_cast<std::size_t>(progress.fraction * 30), '#'), line);
  }
  erase_bar();
  std::cerr << line.substr(0, width - 1);  // a line that wraps could not be erased
  bar_shown_ = true;
}

void Terminal::show(const Message& message) {
  constexpr std::size_t most_lines = 20;
  constexpr std::size_t most_letters = 50;
  if (message.level == Message::Level::note) return say(message.text);
  const std::string line =
      (message.level == Message::Level::warning ? "warning: " : "failed: ") + message.text;
  if (message.count > 1) {
    const std::size_t end = line.find(' ', most_letters);
    if (++counts_ > most_lines) return;
    return say(fmt::format("{} times: {}{}", message.count, line.substr(0, end),
                           end == line.npos ? "" : " ..."));
  }
  // Only a run keeps its messages in a file.
  if (last_.stage != "cells" || ++messages_ <= most_lines) return say(line);
  if (messages_ == most_lines + 1) say("more messages are in the results");
}

}  // namespace leaklab::cli
