#include "program/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <leaklab/error.hpp>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace leaklab::program {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

}  // namespace

Process::Process(Setup setup) {
  for (const std::string& ours : setup.variables) {
    setup.withheld.push_back(ours.substr(0, ours.find('=') + 1));
  }
  for (char** inherited = environ; inherited != nullptr && *inherited != nullptr; ++inherited) {
    const std::string_view variable = *inherited;
    const auto matches = [&](const std::string& start) { return variable.starts_with(start); };
    if (std::ranges::none_of(setup.withheld, matches)) setup.variables.emplace_back(variable);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [from, to] : setup.descriptors) {
    from < 0 ? posix_spawn_file_actions_addopen(&actions, to, "/dev/null", O_RDWR, 0)
             : posix_spawn_file_actions_adddup2(&actions, from, to);
  }
  const std::string& name = setup.command.front();
  const int error =
      posix_spawnp(&id_, name.c_str(), &actions, nullptr, pointers_to(setup.command).data(),
                   pointers_to(setup.variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw BadInput("cannot run \"" + name + "\": " + std::strerror(error));
}

bool Process::has_ended(bool wait) const {
  siginfo_t info{};
  while (waitid(P_PID, id_, &info, WEXITED | WNOWAIT | (wait ? 0 : WNOHANG)) != 0) {
    if (errno != EINTR) return true;
  }
  return info.si_pid != 0;
}

std::optional<int> Process::end() {
  if (id_ == 0) return std::nullopt;
  kill(-id_, SIGKILL);
  if (!has_ended()) kill(id_, SIGKILL);
  has_ended(true);
  int status = 0;
  return waitpid(std::exchange(id_, 0), &status, 0) > 0 ? std::optional(status) : std::nullopt;
}

int Process::status() {
  if (const auto known = end()) return *known;
  throw std::runtime_error(
      "cannot tell how a program ended, since this process ignores or takes SIGCHLD");
}

}  // namespace leaklab::program
