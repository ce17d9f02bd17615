// Worker processes, so that a task which crashes, hangs or eats memory costs only itself.
#pragma once

#include <leaklab/output.hpp>

#include <chrono>
#include <functional>
#include <optional>

#include "system/files.hpp"

namespace leaklab::host {

struct Limits {
  double seconds = 0;     // of one task; 0 is none
  std::size_t bytes = 0;  // of a worker's resident memory; 0 is none
};

struct Finished {
  std::size_t task;
  double seconds;
  std::string reply;
  std::string failure;  // why there is no reply
};

// While one exists, SIGINT, SIGTERM and SIGHUP are noted instead of ending the process.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  // The signal that arrived, or 0.
  static int signal();
};

class Workers {
 public:
  using Task = std::function<std::string(std::size_t task)>;
  // Called once in each new process, with a recorder that is linked to the host.
  using Start = std::function<Task(const Recorder& linked)>;

  Workers(std::size_t count, Limits limits, Start start);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();  // ends the workers and all that they started

  std::size_t count() const { return slots_.size(); }
  bool idle(std::size_t worker) const { return !slots_[worker].task; }
  void assign(std::size_t worker, std::size_t task);

  // The tasks that end within about a tenth of a second.
  std::vector<Finished> wait();

  // The sum of the fractions that running tasks have reported.
  double progress() const;

 private:
  struct Shared;
  struct Slot {
    int process = -1;
    Descriptor socket;
    std::optional<std::size_t> task;
    std::chrono::steady_clock::time_point started;
  };

  void spawn(std::size_t worker);
  [[noreturn]] void serve(std::size_t worker, int socket);
  static std::string end(Slot& slot);
  std::string breach(const Slot& slot, double seconds) const;

  std::vector<Slot> slots_;
  Limits limits_;
  Start start_;
  Shared* shared_;
};

}  // namespace leaklab::host
