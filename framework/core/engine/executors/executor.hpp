// Where the code of plugins runs: in this process, in spawned workers, or on a Slurm cluster.
#pragma once

#include "store/store.hpp"
#include "system/monitor.hpp"

namespace leaklab::host {

class Run;

// All work that calls a plugin is one of these, with a packed request and a packed reply.
enum class Task : std::uint8_t {
  describe,
  check,
  cell,
  estimate,
  release,
  apply,
  assess,
  audit,
  rule
};
using Handler = std::function<std::string(Task, std::string request)>;

class Executor {
 public:
  virtual ~Executor() = default;

  // Gives the reply, or throws what the task throws.
  virtual std::string perform(Task task, std::string request) = 0;

  // Adds the cells to the store as they finish, and gives the number of those that never did. If
  // the job is cancelled, it ends early.
  virtual std::size_t compute(Run& run, const std::vector<std::size_t>& cells, Store& store) = 0;

  virtual bool computes_here() const { return true; }
};

// 0 is no limit.
struct Limits {
  double seconds = 0;  // of one task
  double seconds_to_load = 0;
  std::size_t bytes = 0;  // of a worker's resident memory
};

std::unique_ptr<Executor> in_process(Handler handler, Monitor& monitor);

// As in SessionOptions.
struct Python {
  std::filesystem::path program;
  std::vector<std::filesystem::path> path;
};

// `setup` is what each worker is sent first, to make its Handler from.
std::unique_ptr<Executor> in_workers(std::string setup, Limits limits, Python python,
                                     Monitor& monitor);

// All but cells is left to `local`. A task of the array is given a file that holds `order`.
std::unique_ptr<Executor> on_slurm(std::unique_ptr<Executor> local, std::string order,
                                   Monitor& monitor);

}  // namespace leaklab::host
