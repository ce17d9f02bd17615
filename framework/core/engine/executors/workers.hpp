// Worker processes, so that a task which crashes, hangs or eats memory costs only itself.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <deque>
#include <optional>
#include <string>

#include "executors/executor.hpp"
#include "loader/library.hpp"
#include "program/process.hpp"

namespace leaklab::host {

std::filesystem::path worker_program();

struct Finished {
  std::size_t ticket;
  double seconds;
  std::string reply;
  std::exception_ptr error;  // why there is no reply
};

// A worker is started when it is first given a task, and lives until `stop`. Once one has met a
// Python plugin, workers are Python processes, and it starts its task again as such.
class Workers {
 public:
  Workers(std::string setup, Limits limits, Python python, Monitor& monitor)
      : setup_(std::move(setup)), limits_(limits), python_(std::move(python)), monitor_(monitor) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  bool idle(std::size_t worker) const { return worker >= slots_.size() || !slots_[worker].ticket; }
  void assign(std::size_t worker, std::size_t ticket, Task task, const std::string& request);

  // The tasks that end within a moment. Messages and progress go to the monitor.
  std::vector<Finished> wait();

  // Ends the workers and all that they started.
  void stop();

 private:
  using Clock = std::chrono::steady_clock;
  struct Slot {
    std::unique_ptr<program::Process> process;
    Descriptor socket;
    std::optional<std::size_t> ticket;
    Task task = Task::describe;
    std::string request;
    bool python_starts = false;  // and has not said a word yet
    Clock::time_point started;
    Progress progress;
    std::filesystem::path loading;  // the library, while one is being loaded
    Clock::time_point loading_since;
  };

  std::vector<std::string> command(int socket) const;
  void spawn(Slot& slot);
  void assign(Slot& slot, std::size_t ticket, Task task, std::string request);
  bool listen(Slot& slot, Finished& finished);
  std::string breach(const Slot& slot) const;
  std::exception_ptr lose(Slot& slot, std::string reason = "") const;

  std::string setup_;
  Limits limits_;
  Python python_;
  bool in_python_ = false;
  Monitor& monitor_;
  std::deque<Slot> slots_;
};

// The worker's side, in a process that has just been started for it. `start` gets the setup, an
// observer that leads to the host, and the way to open plugins. Only Python has an `interpreter`.
using Start = std::function<Handler(std::string setup, Observer observer, Open open)>;
[[noreturn]] void serve(int socket, pid_t host, const Start& start,
                        const Interpreter* interpreter = nullptr);

// What a host and its worker say to each other, over a socket.

// From the worker. The first five end a task. What the host sends is marked with its Task.
enum class Event : std::uint8_t {
  reply,
  bad_input,
  skipped,
  cancelled,
  failed,
  message,
  progress,
  loading,
  needs_python
};

struct Packet {
  std::size_t kind = 0;
  std::string bytes;
};

// False if the other side has gone.
template <class Byte, class Transfer>
bool transfer_all(int socket, Byte* bytes, std::size_t count, const Transfer& transfer, int flags) {
  while (count > 0) {
    const ssize_t moved = transfer(socket, bytes, count, flags);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return true;
}

template <class Kind>
bool transmit(int socket, Kind kind, std::string_view bytes) {
  const std::array head{static_cast<std::size_t>(kind), bytes.size()};
  return transfer_all(socket, reinterpret_cast<const char*>(&head), sizeof(head), &send,
                      MSG_NOSIGNAL) &&
         transfer_all(socket, bytes.data(), bytes.size(), &send, MSG_NOSIGNAL);
}

inline std::optional<Packet> receive(int socket) {
  constexpr std::size_t most_kinds = 16;  // anything else was written by a plugin gone astray
  std::array<std::size_t, 2> head{};
  if (!transfer_all(socket, reinterpret_cast<char*>(&head), sizeof(head), &recv, 0) ||
      head[0] >= most_kinds) {
    return std::nullopt;
  }
  Packet packet{head[0], std::string(head[1], '\0')};
  if (!transfer_all(socket, packet.bytes.data(), head[1], &recv, 0)) return std::nullopt;
  return packet;
}

}  // namespace leaklab::host
