// One job array, through Slurm's commands. The job is known by its name, not its number, so a run
// that was killed just after submitting can still find it.
#pragma once

#include <leaklab/value.hpp>

#include <filesystem>
#include <optional>

namespace leaklab::host {

class SlurmJob {
 public:
  // `options` is the spec's [slurm] table. Throws BadInput for a key that is not allowed.
  SlurmJob(std::string name, const Value& options);

  // The most tasks to submit: what the spec asks for, within the cluster's limit on arrays.
  std::size_t most_tasks() const;

  // Runs `script` as tasks 1 to `tasks`, with their logs in its folder. Gives the job's number.
  std::string submit(const std::filesystem::path& script, std::size_t tasks) const;

  // Whether any task waits or runs; nothing if the controller does not answer.
  std::optional<bool> active() const;

  bool cancel() const;

 private:
  std::string name_;
  std::vector<std::string> flags_;
  std::size_t tasks_ = 100;
  std::size_t at_once_ = 0;
};

}  // namespace leaklab::host
