#include "executors/workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "executors/wire.hpp"
#include "system/surroundings.hpp"

namespace leaklab::host {
namespace {

std::size_t resident_bytes(int process) {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::size_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> total >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

std::string death_text(std::optional<int> known) {
  if (!known) return "a plugin crashed or exited";
  const int status = *known;
  if (WIFEXITED(status)) return fmt::format("a plugin exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "the worker was killed, by hand or for lack of memory";
  return fmt::format("a plugin crashed ({})", strsignal(WTERMSIG(status)));
}

std::exception_ptr error_of(Event event, const std::string& text) {
  if (event == Event::bad_input) return std::make_exception_ptr(BadInput(text));
  if (event == Event::skipped) return std::make_exception_ptr(Skipped(text));
  if (event == Event::cancelled) return std::make_exception_ptr(Cancelled());
  return std::make_exception_ptr(std::runtime_error(text));
}

std::string python_program(const Python& python) {
  if (!python.program.empty()) return python.program;
  const auto beside = install_prefix() / "bin/python3";
  return std::filesystem::exists(beside) ? beside.string() : "python3";
}

std::string no_python_text(const Python& python, const std::string& reason) {
  return fmt::format(
      "a Python plugin needs Python 3.11 or later with the package leaklab, and {} did not serve: "
      "{}; name another in LEAKLAB_PYTHON, or for the library as ‹python›",
      python_program(python), reason);
}

}  // namespace

std::filesystem::path worker_program() { return install_prefix() / "lib/leaklab/worker"; }

void Workers::stop() {
  // Plugins get a moment to notice the cancellation and clear up.
  for (const Slot& slot : slots_) {
    if (slot.ticket) kill(slot.process->id(), SIGUSR1);
  }
  const auto deadline = Clock::now() + std::chrono::milliseconds(300);
  for (const Slot& slot : slots_) {
    pollfd said{slot.socket.get(), POLLIN, 0};
    while (slot.ticket && Clock::now() < deadline) {
      if (poll(&said, 1, 20) <= 0) continue;
      const auto packet = receive(slot.socket.get());
      if (!packet || static_cast<Event>(packet->kind) <= Event::failed) break;
    }
  }
  slots_.clear();
}

std::vector<std::string> Workers::command(int socket) const {
  const std::string host = std::to_string(getpid());
  if (!in_python_) return {worker_program(), "serve", std::to_string(socket), host};
  // Unbuffered, so that a crash loses nothing that was printed; and blind to the working folder.
  constexpr auto start =
      "import sys; sys.path[:0] = sys.argv[3:]; numbers = sys.argv[1:3]; del sys.argv[1:]\n"
      "from leaklab._worker import main; main(*numbers)";
  std::vector<std::string> words{python_program(python_), "-u", "-P", "-c", start,
                                 std::to_string(socket),  host};
  words.insert(words.end(), python_.path.begin(), python_.path.end());
  return words;
}

void Workers::spawn(Slot& slot) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::runtime_error(cannot("start", "a worker"));
  }
  // A daemon may have left the standard numbers free, and one of our own files may now be "stderr".
  slot.socket = Descriptor(fcntl(Descriptor(ends[0]).get(), F_DUPFD_CLOEXEC, 3));
  const Descriptor theirs(fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, 3));
  const int errors = fcntl(STDERR_FILENO, F_GETFD) == 0 ? STDERR_FILENO : -1;
  // Its end takes the number of ours, which nothing that it inherits has. What a plugin prints is
  // no result.
  try {
    slot.process = std::make_unique<program::Process>(
        program::Process::Setup{command(slot.socket.get()),
                                {{theirs.get(), slot.socket.get()},
                                 {errors, STDERR_FILENO},
                                 {STDERR_FILENO, STDOUT_FILENO}}});
  } catch (const BadInput& error) {
    if (in_python_) throw BadInput(no_python_text(python_, error.what()));
    throw std::runtime_error(error.what());  // no fault of the input, nor of a plugin
  }
  slot.python_starts = in_python_;
}

void Workers::assign(std::size_t worker, std::size_t ticket, Task task,
                     const std::string& request) {
  if (worker >= slots_.size()) slots_.resize(worker + 1);
  assign(slots_[worker], ticket, task, request);
}

void Workers::assign(Slot& slot, std::size_t ticket, Task task, std::string request) {
  // A worker that died while idle must not cost a task.
  if (!slot.process || !transmit(slot.socket.get(), task, request)) {
    slot = Slot();
    spawn(slot);
    transmit(slot.socket.get(), task, program_hash() + setup_);
    transmit(slot.socket.get(), task, request);
  }
  slot.ticket = ticket;
  slot.task = task;
  slot.request = std::move(request);
  slot.started = Clock::now();
  slot.progress = {};
}

// Ends the worker. With no reason, says how it died.
std::exception_ptr Workers::lose(Slot& slot, std::string reason) const {
  if (slot.python_starts && reason.empty()) {
    slot = Slot();
    return std::make_exception_ptr(BadInput(no_python_text(python_, "it ended at once")));
  }
  if (reason.empty()) reason = death_text(slot.process->end());
  if (!slot.loading.empty()) reason = "while loading " + slot.loading.string() + ": " + reason;
  slot = Slot();
  return std::make_exception_ptr(WorkerLost(reason));
}

std::string Workers::breach(const Slot& slot) const {
  double limit = slot.loading.empty() ? limits_.seconds : limits_.seconds_to_load;
  // A short limit that is meant for cells must leave a slow disk the time for a bundled library,
  // and Python the time for its imports.
  const bool imports = slot.python_starts || slot.loading.extension() == ".py";
  if (limit > 0 &&
      (imports || slot.loading.parent_path() == install_prefix() / LEAKLAB_PLUGIN_FOLDER)) {
    limit = std::max(limit, 60.0);
  }
  if (limit > 0 &&
      seconds_since(slot.loading.empty() ? slot.started : slot.loading_since) > limit) {
    return fmt::format("timed out after {:g} s; ‹timeout› allows more", limit);
  }
  if (limits_.bytes > 0 && resident_bytes(slot.process->id()) > limits_.bytes) {
    return fmt::format("used more than {} MB of memory; ‹memory› allows more", limits_.bytes >> 20);
  }
  return "";
}

// Takes one packet, and tells whether it ends the task.
bool Workers::listen(Slot& slot, Finished& finished) {
  auto packet = receive(slot.socket.get());
  if (!packet) {
    finished.error = lose(slot);
    return true;
  }
  const auto event = static_cast<Event>(packet->kind);
  if (std::exchange(slot.python_starts, false)) slot.started = Clock::now();
  if (event == Event::needs_python) {
    in_python_ = true;
    Slot plain = std::exchange(slot, Slot());
    assign(slot, finished.ticket, plain.task, std::move(plain.request));
  } else if (event == Event::reply) {
    finished.reply = std::move(packet->bytes);
  } else if (event <= Event::failed) {
    finished.error = error_of(event, packet->bytes);
  } else if (event == Event::message) {
    monitor_.say(unpack<Message>(packet->bytes));
  } else if (event == Event::progress) {
    slot.progress = unpack<Progress>(packet->bytes);
    double running = 0;
    for (const Slot& any : slots_) {
      if (any.ticket && any.progress.fraction > 0) running += std::min(any.progress.fraction, 0.99);
    }
    monitor_.include(slot.progress, running);
  } else {
    if (!slot.loading.empty()) slot.started += Clock::now() - slot.loading_since;
    slot.loading = packet->bytes;
    slot.loading_since = Clock::now();
  }
  return event <= Event::failed;
}

std::vector<Finished> Workers::wait() {
  std::vector<pollfd> sockets;
  sockets.reserve(slots_.size());
  for (const Slot& slot : slots_)
    sockets.push_back({slot.ticket ? slot.socket.get() : -1, POLLIN, 0});
  const auto before = Clock::now();
  const bool quiet = poll(sockets.data(), sockets.size(), 20) == 0;
  const auto paused =
      seconds_since(before) > 0.5 ? Clock::now() - before : Clock::duration();  // by Ctrl-Z
  std::vector<Finished> all;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    if (!slot.ticket) continue;
    slot.started += paused;
    Finished finished{*slot.ticket, seconds_since(slot.started), "", nullptr};
    if (sockets[i].revents == 0 || !listen(slot, finished)) {
      // A child of a dead worker may hold its socket open.
      const bool dead = quiet && slot.process->has_ended();
      const std::string reason = dead || poll(&sockets[i], 1, 0) > 0 ? "" : breach(slot);
      if (!dead && reason.empty()) continue;
      finished.error = lose(slot, reason);
    }
    slot.ticket.reset();
    all.push_back(std::move(finished));
  }
  return all;
}

}  // namespace leaklab::host
