// Worker processes, so that a task which crashes, hangs or eats memory costs only itself.
#pragma once

#include <deque>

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

// A worker is started when it is first given a task, and lives until `stop`.
class Workers {
 public:
  Workers(std::string setup, Limits limits, Monitor& monitor)
      : setup_(std::move(setup)), limits_(limits), monitor_(monitor) {}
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
    Clock::time_point started;
    Progress progress;
    std::filesystem::path loading;  // the library, while one is being loaded
    Clock::time_point loading_since;
  };

  void spawn(Slot& slot);
  bool listen(Slot& slot, Finished& finished);
  std::string breach(const Slot& slot) const;
  static std::exception_ptr lose(Slot& slot, std::string reason = "");

  std::string setup_;
  Limits limits_;
  Monitor& monitor_;
  std::deque<Slot> slots_;
};

// The worker's side, in a process that has just been started for it. `start` gets the setup, an
// observer that leads to the host, and the way to open libraries.
using Start = std::function<Handler(std::string setup, Observer observer,
                                    std::function<Plugin(const std::filesystem::path&)> open)>;
[[noreturn]] void serve(int socket, pid_t host, const Start& start);

}  // namespace leaklab::host
