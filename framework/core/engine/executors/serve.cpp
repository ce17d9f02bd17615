// A worker's life. The process is leaklab's own, so here alone signals are handled.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "executors/wire.hpp"
#include "executors/workers.hpp"
#include "system/surroundings.hpp"

namespace leaklab::host {
namespace {

std::atomic<bool> told_to_stop = false;

// The host's sockets, and pipes that it writes, must not stay open here. Anything else may be an
// input, as in /dev/fd/63.
void close_inherited_but(int socket) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    const bool input = entry.is_regular_file() || (fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (number > STDERR_FILENO && number != socket && !input) close(number);
  }
  fcntl(socket, F_SETFD, FD_CLOEXEC);
}

// However the host ends, the worker ends too, with every program that a plugin started. A group of
// its own would be stopped for reading its controlling terminal, so it gives that up.
void tie_to_host(pid_t host) {
  setpgid(0, 0);
  ioctl(Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC)).get(), TIOCNOTTY);
  std::signal(SIGTERM, [](int) { kill(0, SIGKILL); });
  std::signal(SIGHUP, [](int) { kill(0, SIGKILL); });
  std::signal(SIGUSR1, [](int) { told_to_stop = true; });
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != host) _exit(1);
}

std::pair<Event, std::string> outcome_of(const std::function<std::string()>& work) {
  try {
    return {Event::reply, work()};
  } catch (const BadInput& error) {
    return {Event::bad_input, error.what()};
  } catch (const Skipped& error) {
    return {Event::skipped, error.what()};
  } catch (const Cancelled&) {
    return {Event::cancelled, ""};
  } catch (const std::bad_alloc&) {
    return {Event::failed, "out of memory"};
  } catch (const std::exception& error) {
    return {Event::failed, error.what()};
  }
}

}  // namespace

void serve(int socket, pid_t host, const Start& start, const Interpreter* interpreter) {
  tie_to_host(host);
  close_inherited_but(socket);
  std::mutex lock;
  const auto tell = [&](Event event, std::string_view bytes) {
    const std::scoped_lock one_at_a_time(lock);
    if (!transmit(socket, event, bytes)) kill(0, SIGKILL);
  };
  const auto open = [&](const Origin& origin) {
    const bool is_script = !origin.name.empty();
    if (is_script && interpreter == nullptr) {
      tell(Event::needs_python, "");
      _exit(0);
    }
    tell(Event::loading, origin.file.empty() ? origin.name + ".py" : origin.file.native());
    const std::shared_ptr<void> afterwards(nullptr, [&](void*) { tell(Event::loading, ""); });
    return is_script ? plugin_from(interpreter->open(origin)) : open_plugin(origin.file);
  };
  const Observer observer{[&](const Progress& progress) { tell(Event::progress, pack(progress)); },
                          [&](const Message& message) { tell(Event::message, pack(message)); },
                          [] { return told_to_stop.load(); }};
  std::string setup = receive(socket).value_or(Packet{}).bytes;
  if (interpreter != nullptr) tell(Event::loading, "");
  Handler handler;
  while (auto task = receive(socket)) {
    const auto [event, bytes] = outcome_of([&] {
      if (!handler && !setup.starts_with(program_hash())) {
        throw std::runtime_error(
            interpreter == nullptr
                ? "leaklab was replaced after this program started; start it again"
                : "Python's package leaklab, in " + install_prefix().string() +
                      ", is of another build than this program; start that one, or install both "
                      "anew");
      }
      if (!handler)
        handler = start(std::move(setup.erase(0, program_hash().size())), observer, open);
      return handler(static_cast<Task>(task->kind), std::move(task->bytes));
    });
    std::fflush(stdout);
    tell(event, bytes);
  }
  _exit(0);
}

}  // namespace leaklab::host
