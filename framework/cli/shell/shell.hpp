// What a command works with. A command declares its options, calls `parse`, hands a request to the
// session, and prints the result.
#pragma once

#include <leaklab/observer.hpp>

#include <chrono>
#include <iostream>
#include <sstream>

#include "shell/options.hpp"

namespace leaklab::cli {

// Progress and messages on stderr: a bar with the time left on a terminal, plain lines elsewhere.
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

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;  // a cell failed, or a budget was refused
inline constexpr int exit_bad_input = 2;

class Shell : public Options {
 public:
  // With no arguments, a command only declares its options.
  explicit Shell(std::optional<Words> arguments = {}) : arguments_(std::move(arguments)) {}

  void jobs_flag() { value("jobs", "N", options.jobs, "Cores to use; all by default"); }
  void timeout_flag(const std::string& help = "Seconds it may take; 3600 by default, 0 for any") {
    value("timeout", "S", options.timeout, help);
  }

  // False if the command is not to run.
  bool parse();

  // From now on SIGINT, SIGTERM and SIGHUP cancel the work, which then leaves nothing half done.
  static void note_signals();
  static int noted_signal();

  Session session();

  // The library marks a setting as in ‹max_rows›; this gives the flag for it.
  std::string with_flags(const std::string& text) const;

  void say(const std::string& line) { terminal_.say(with_flags(line)); }

  void erase_bar() { terminal_.erase_bar(); }

  template <class Result>
  void print(const Result& result, std::ostream& out = std::cout) {
    std::ostringstream text;
    print_text(result, text);
    erase_bar();
    out << with_flags(text.str());
  }

  template <class Result>
  void print(const Result& result, bool json) {
    erase_bar();
    json ? print_json(result, std::cout) : print(result);
  }

  SessionOptions options{ExecutorKind::workers};

 private:
  std::optional<Words> arguments_;
  bool help_ = false;
  Terminal terminal_;
};

struct Command {
  const char* name;
  int (*run)(Shell&);  // gives the exit status
  const char* summary;
};

const std::vector<Command>& commands();

int apply(Shell& shell);
int assess(Shell& shell);
int audit(Shell& shell);
int compare(Shell& shell);
int completion(Shell& shell);
int export_results(Shell& shell);
int ledger(Shell& shell);
int merge(Shell& shell);
int mi(Shell& shell);
int plugins(Shell& shell);
int query(Shell& shell);
int release(Shell& shell);
int report(Shell& shell);
int run(Shell& shell);
int transfer(Shell& shell);

// Says on stderr that results from a data file are not private.
void print_notice(const Results& results, Shell& shell);

}  // namespace leaklab::cli
