#include "shell/shell.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

namespace leaklab::cli {
namespace {

std::atomic<int> stopping_signal = 0;

// A second Ctrl-C does not wait for the work to notice the first.
void on_signal(int number) {
  if (stopping_signal.exchange(number) == SIGINT && number == SIGINT) _exit(128 + SIGINT);
}

std::string flag_for(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key == "overrides" ? "set" : key == "types" ? "type" : key;
}

// { age = "integer" } as age=integer, and "comma" as comma; what a shell would change keeps its
// quotes.
std::string as_typed(std::string value) {
  const std::size_t equals = value.rfind(" = \"");
  if (value.starts_with("{ ") && equals != value.npos) {
    value.erase(value.size() - 3);
    return value.replace(equals, 4, "=").substr(2);
  }
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '"';
  };
  if (std::ranges::all_of(value, is_plain)) std::erase(value, '"');
  return value;
}

// Ctrl-Z reaches no worker, since each leads a group of its own.
void on_pause(int /*number*/) {
  if (getsid(0) == getpid()) return;  // no shell is there to resume us
  std::array<char, 65536> children{};
  const int list = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  const bool listed = read(list, children.data(), children.size() - 1) > 0;
  close(list);
  for (const int number : {SIGSTOP, SIGCONT}) {
    char* rest = children.data();
    while (const long child = listed ? std::strtol(rest, &rest, 10) : 0) {
      if (kill(static_cast<pid_t>(-child), number) != 0 || number != SIGSTOP) continue;
      // If we are killed while paused, the kernel wakes only the workers that have stopped by then.
      siginfo_t state{};
      waitid(P_PID, static_cast<id_t>(child), &state, WSTOPPED | WEXITED | WNOWAIT);
    }
    if (number == SIGSTOP) std::raise(SIGSTOP);
  }
}

}  // namespace

bool Shell::parse() {
  value("plugin-path", "DIR", options.plugin_path, "Look for plugins here first");
  flag("help", help_, "Show this help");
  if (!arguments_) return false;
  read(*arguments_);
  if (const char* python = std::getenv("LEAKLAB_PYTHON")) options.python = python;
  const char* listed = std::getenv("LEAKLAB_PLUGIN_PATH");
  std::istringstream folders(listed == nullptr ? "" : listed);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) options.plugin_path.emplace_back(folder);
  }
  return true;
}

void Shell::note_signals() {
  std::signal(SIGTSTP, &on_pause);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // as under nohup
    action.sa_handler = &on_signal;
    action.sa_flags = 0;  // so that a read which waits is not restarted
    sigaction(number, &action, nullptr);
  }
}

int Shell::noted_signal() { return stopping_signal; }

Session Shell::session() {
  options.observer = {[this](const Progress& progress) { terminal_.show(progress); },
                      [this](const Message& message) {
                        terminal_.show({message.level, with_flags(message.text), message.count});
                      },
                      [] { return noted_signal() != 0; }};
  return Session(options);
}

std::string Shell::with_flags(const std::string& text) const {
  constexpr std::string_view opening = "‹";
  constexpr std::string_view closing = "›";
  std::string spelled;
  for (std::size_t at = 0;;) {
    const std::size_t open = text.find(opening, at);
    const std::size_t close = open == text.npos ? open : text.find(closing, open);
    if (close == text.npos) return spelled + text.substr(at);
    const std::string setting = text.substr(open + opening.size(), close - open - opening.size());
    const std::size_t equals = setting.find(" = ");
    const std::string name = flag_for(setting.substr(0, equals));
    spelled += text.substr(at, open - at);
    at = close + closing.size();
    if (std::ranges::count(list(), name, &Option::name) == 0) {
      // A key of a spec stands as it is written there.
      spelled += equals == text.npos ? '"' + setting + '"' : setting;
    } else if (equals == text.npos) {
      spelled += "--" + name;
    } else {
      spelled += setting + " (--" + name + " " + as_typed(setting.substr(equals + 3)) + ")";
    }
  }
}

void print_notice(const Results& results, Shell& shell) {
  for (const auto& [key, text] : results.provenance) {
    if (key == "notice") shell.say(text);
  }
}

}  // namespace leaklab::cli
