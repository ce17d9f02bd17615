#include "shell/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <iostream>
#include <memory>
#include <optional>

#include "runner/processes.hpp"
#include "system/files.hpp"
#include "system/leftovers.hpp"

namespace leaklab::cli {
namespace {

// Holds back the signals that a supervisor waits for.
class AwaitedSignals {
 public:
  AwaitedSignals() {
    std::signal(SIGCHLD, SIG_DFL);  // if ignored, it would take the child's status away
    sigemptyset(&awaited_);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGTSTP}) {
      struct sigaction present{};
      sigaction(number, nullptr, &present);
      // Under nohup, a hang-up stays ignored.
      if (number != SIGHUP || present.sa_handler != SIG_IGN) sigaddset(&awaited_, number);
    }
    pthread_sigmask(SIG_BLOCK, &awaited_, &before_);
  }
  AwaitedSignals(const AwaitedSignals&) = delete;
  AwaitedSignals& operator=(const AwaitedSignals&) = delete;
  ~AwaitedSignals() { restore(); }

  void restore() const { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  // The next one, or -1 after a tenth of a second.
  int next() const {
    const timespec patience{0, 100'000'000};
    return sigtimedwait(&awaited_, nullptr, &patience);
  }

 private:
  sigset_t awaited_{};
  sigset_t before_{};
};

// A group of its own lets one signal end the child with all that it starts. Such a group would be
// stopped for reading its controlling terminal, so the child gives that up, and keeps the streams.
void tie_to_supervisor(pid_t supervisor) {
  setpgid(0, 0);
  if (const host::Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC)); terminal) {
    ioctl(terminal.get(), TIOCNOTTY);
  }
  std::signal(SIGRTMIN, [](int) {
    host::remove_leftovers(getpid());
    kill(0, SIGKILL);
  });
  prctl(PR_SET_PDEATHSIG, SIGRTMIN);
  if (getppid() != supervisor) _exit(1);
}

// Until the child ends or has to be ended. It is not reaped, so its group keeps its number.
Ending watch(pid_t child, const AwaitedSignals& signals, double seconds) {
  using Clock = std::chrono::steady_clock;
  for (auto started = Clock::now();;) {
    const int number = signals.next();
    const auto spent = Clock::now() - started;
    if (number == SIGTSTP) {
      kill(-child, SIGSTOP);
      std::raise(SIGSTOP);
      kill(-child, SIGCONT);
      started = Clock::now() - spent;
    } else if (number > 0 && number != SIGCHLD) {
      return {0, number, ""};
    }
    if (host::has_ended(child)) return {};
    if (seconds > 0 && std::chrono::duration<double>(spent).count() > seconds) {
      return {0, 0, host::timeout_text(seconds)};
    }
  }
}

// A plugin can exit with any status, so the work's own comes through shared memory.
std::shared_ptr<std::optional<int>> shared_status() {
  using Status = std::optional<int>;
  void* memory =
      mmap(nullptr, sizeof(Status), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) Status(), [](Status* status) { munmap(status, sizeof(Status)); }};
}

// As after `| head`.
bool our_reader_has_gone() {
  std::array streams{pollfd{STDOUT_FILENO, 0, 0}, pollfd{STDERR_FILENO, 0, 0}};
  poll(streams.data(), streams.size(), 0);
  return ((streams[0].revents | streams[1].revents) & (POLLERR | POLLHUP)) != 0;
}

}  // namespace

Ending supervise(const std::function<int()>& work, double seconds) {
  const auto given = shared_status();
  host::share_leftovers();
  const AwaitedSignals signals;
  std::cout.flush();
  const pid_t supervisor = getpid();
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error(host::cannot("start", "a process"));
  if (child == 0) {
    tie_to_supervisor(supervisor);
    signals.restore();
    const int status = work();
    std::fflush(nullptr);
    *given = status;
    _exit(status);
  }
  setpgid(child, child);
  Ending ending = watch(child, signals, seconds);
  const int death = host::end_group(child);
  host::remove_leftovers(child);
  if (const std::optional<int> status = *given) return {*status, ending.signal, ""};
  if (ending.signal != 0 || !ending.failure.empty()) return ending;
  if (!WIFSIGNALED(death) || WTERMSIG(death) != SIGPIPE) return {0, 0, host::death_text(death)};
  if (our_reader_has_gone()) return {0, SIGPIPE, ""};
  return {0, 0, "a plugin or an output wrote to a pipe that nobody reads"};
}

}  // namespace leaklab::cli
