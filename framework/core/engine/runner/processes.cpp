#include "runner/processes.hpp"

#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <sstream>

namespace leaklab::host {

bool has_ended(pid_t process) {
  siginfo_t info{};
  return waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

int end_group(pid_t process) {
  kill(-process, SIGKILL);
  kill(process, SIGKILL);  // a plugin may have moved it to another group
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string death_text(int status) {
  if (WIFEXITED(status))
    return "a plugin exited with status " + std::to_string(WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "the worker was killed, by hand or for lack of memory";
  return std::string("a plugin crashed (") + strsignal(WTERMSIG(status)) + ")";
}

std::string timeout_text(double seconds) {
  std::ostringstream text;
  text << "timed out after " << seconds << " s; --timeout allows more";
  return text.str();
}

}  // namespace leaklab::host
