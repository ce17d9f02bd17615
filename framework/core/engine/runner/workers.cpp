#include "runner/workers.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <iostream>

#include "runner/processes.hpp"

namespace leaklab::host {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP};
volatile std::sig_atomic_t noted_signal = 0;

void handle_stopping_signals(void (*handler)(int)) {
  for (const int number : stopping_signals) {
    // Under nohup, a hang-up stays ignored.
    if (std::signal(number, handler) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
}

template <class Byte, class Transfer>
bool transfer_all(Byte* bytes, std::size_t count, const Transfer& transfer) {
  while (count > 0) {
    const ssize_t moved = transfer(bytes, count);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return true;
}

bool receive(int socket, void* bytes, std::size_t count) {
  return transfer_all(static_cast<char*>(bytes), count,
                      [&](char* at, std::size_t left) { return recv(socket, at, left, 0); });
}

bool transmit(int socket, const void* bytes, std::size_t count) {
  return transfer_all(
      static_cast<const char*>(bytes), count,
      [&](const char* at, std::size_t left) { return send(socket, at, left, MSG_NOSIGNAL); });
}

bool receive_reply(int socket, std::string& reply) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  std::size_t length = 0;
  if (!receive(socket, &length, sizeof(length)) || length > most_bytes) return false;
  reply.resize(length);
  return receive(socket, reply.data(), length);
}

std::size_t resident_bytes(int process) {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::size_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> total >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

// The journal's lock and the other workers' sockets must not live on in a worker.
void close_all_but(int kept) {
  std::vector<int> open;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO && descriptor != kept) close(descriptor);
  }
}

// However the host ends, the worker ends too, with every program that a plugin started.
void tie_to_host(pid_t host) {
  setpgid(0, 0);
  handle_stopping_signals([](int) { kill(0, SIGKILL); });
  std::signal(SIGTTOU, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != host) _exit(1);
}

}  // namespace

Interruption::Interruption() {
  noted_signal = 0;
  handle_stopping_signals([](int number) { noted_signal = number; });
}

Interruption::~Interruption() { handle_stopping_signals(SIG_DFL); }

int Interruption::signal() { return noted_signal; }

// One for each worker, in memory that the processes share.
struct Workers::Shared {
  std::atomic<double> progress;
  std::atomic<bool> cancelled;
};

Workers::Workers(std::size_t count, Limits limits, Start start)
    : slots_(count), limits_(limits), start_(std::move(start)) {
  void* memory = mmap(nullptr, count * sizeof(Shared), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  shared_ = static_cast<Shared*>(memory);
  std::uninitialized_value_construct_n(shared_, count);
}

Workers::~Workers() {
  // Plugins get a moment to notice the cancellation and clear up.
  for (std::size_t i = 0; i < count(); ++i) shared_[i].cancelled = true;
  const auto deadline = Clock::now() + std::chrono::milliseconds(300);
  for (Slot& slot : slots_) {
    pollfd reply{slot.socket.get(), POLLIN, 0};
    while (slot.task && Clock::now() < deadline && poll(&reply, 1, 20) <= 0) {
    }
    if (slot.process >= 0) end(slot);
  }
  munmap(shared_, count() * sizeof(Shared));
}

void Workers::spawn(std::size_t worker) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::runtime_error(cannot("start", "a worker"));
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  std::cout.flush();
  const pid_t host = getpid();
  const pid_t process = fork();
  if (process < 0) throw std::runtime_error(cannot("start", "a worker"));
  if (process == 0) {
    tie_to_host(host);
    serve(worker, theirs.get());
  }
  setpgid(process, process);
  slots_[worker].process = process;
  slots_[worker].socket = std::move(ours);
}

void Workers::serve(std::size_t worker, int socket) {
  try {
    close_all_but(socket);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // what a plugin prints is no result
    leaklab_output link{};
    link.self = &shared_[worker];
    link.cancelled = [](void* self) { return static_cast<Shared*>(self)->cancelled ? 1 : 0; };
    const Task work = start_({.parent = &link, .progress = &shared_[worker].progress});
    for (std::size_t task = 0; receive(socket, &task, sizeof(task));) {
      std::string reply = work(task);
      std::fflush(stdout);
      const std::size_t length = reply.size();
      reply.insert(0, reinterpret_cast<const char*>(&length), sizeof(length));
      if (!transmit(socket, reply.data(), reply.size())) break;
    }
  } catch (const std::exception& error) {
    std::cerr << "error in a worker: " << error.what() << '\n';
  }
  _exit(1);
}

void Workers::assign(std::size_t worker, std::size_t task) {
  Slot& slot = slots_[worker];
  shared_[worker].progress = 0;
  // A worker that died while idle must not cost a task.
  if (slot.process >= 0 && !transmit(slot.socket.get(), &task, sizeof(task))) end(slot);
  if (slot.process < 0) {
    spawn(worker);
    transmit(slot.socket.get(), &task, sizeof(task));
  }
  slot.task = task;
  slot.started = Clock::now();
}

// Ends the worker, and says how it died.
std::string Workers::end(Slot& slot) {
  const int status = end_group(std::exchange(slot.process, -1));
  slot.socket = Descriptor();
  return death_text(status);
}

std::string Workers::breach(const Slot& slot, double seconds) const {
  if (limits_.seconds > 0 && seconds > limits_.seconds) return timeout_text(limits_.seconds);
  if (limits_.bytes > 0 && resident_bytes(slot.process) > limits_.bytes) {
    return fmt::format("used more than {} MB of memory; --memory allows more", limits_.bytes >> 20);
  }
  return "";
}

std::vector<Finished> Workers::wait() {
  std::vector<pollfd> sockets;
  sockets.reserve(count());
  for (const Slot& slot : slots_)
    sockets.push_back({slot.task ? slot.socket.get() : -1, POLLIN, 0});
  const bool quiet = poll(sockets.data(), sockets.size(), limits_.bytes > 0 ? 20 : 100) == 0;

  std::vector<Finished> finished;
  for (std::size_t i = 0; i < count(); ++i) {
    Slot& slot = slots_[i];
    if (!slot.task) continue;
    Finished done{*slot.task, std::chrono::duration<double>(Clock::now() - slot.started).count(),
                  "", ""};
    if (sockets[i].revents != 0) {
      if (!receive_reply(slot.socket.get(), done.reply)) done.failure = end(slot);
    } else if (quiet && has_ended(slot.process)) {
      done.failure = end(slot);  // a child of the worker holds its socket open
    } else {
      done.failure = breach(slot, done.seconds);
      if (done.failure.empty()) continue;
      end(slot);
    }
    slot.task.reset();
    finished.push_back(std::move(done));
  }
  return finished;
}

double Workers::progress() const {
  double sum = 0;
  for (std::size_t i = 0; i < count(); ++i) {
    const double fraction = shared_[i].progress;
    if (slots_[i].task && fraction > 0) sum += std::min(fraction, 0.99);
  }
  return sum;
}

}  // namespace leaklab::host
