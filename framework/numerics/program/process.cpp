#include "program/process.hpp"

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
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view variable = *inherited;
    const auto matches = [&](const std::string& start) { return variable.starts_with(start); };
    if (std::ranges::none_of(setup.withheld, matches)) setup.variables.emplace_back(variable);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [from, to] : setup.descriptors) {
    posix_spawn_file_actions_adddup2(&actions, from, to);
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

int Process::end() {
  if (status_) return *status_;
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  int status = SIGKILL;  // stays if a program that ignores SIGCHLD has let the real one go
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  return status_.emplace(status);
}

}  // namespace leaklab::program
