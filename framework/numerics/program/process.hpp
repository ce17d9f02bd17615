// The one way in which leaklab starts a program: by posix_spawn, with no shell.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace leaklab::program {

class Process {
 public:
  struct Setup {
    std::vector<std::string> command;
    std::vector<std::pair<int, int>> descriptors{};  // ours or -1 for none, and its number there
    std::vector<std::string> variables{};            // NAME=VALUE, over those inherited
    std::vector<std::string> withheld{};             // inherited ones that start so are left out
  };

  // Throws BadInput if the program cannot be run.
  explicit Process(Setup setup);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { end(); }

  pid_t id() const { return id_; }

  // Asks without reaping, so that a group which it leads keeps its number until `end`.
  bool has_ended(bool wait = false) const;

  // Kills it, with any group that it leads, and gives its status as waitpid() does. That is lost
  // if the process that we are in reaps children by itself, and then `status` throws.
  std::optional<int> end();
  int status();

 private:
  pid_t id_ = 0;
};

}  // namespace leaklab::program
