// One job array, through Slurm's commands. The job is known by its name, not its number, so a run
// that was killed just after submitting can still find it.
#pragma once

#include <leaklab/value.hpp>

#include <filesystem>
#include <optional>

#include "system/monitor.hpp"

namespace leaklab::host {

class SlurmJob {
 public:
  // `options` is the spec's [slurm] table. Throws BadInput for a key that is not allowed.
  SlurmJob(std::string name, const Value& options, Monitor& monitor);

  // Where the job is to be found, as --clusters takes it; empty for the local cluster. At first it
  // is where the environment would send a job, and after `submit` where the job went.
  const std::string& clusters() const { return clusters_; }
  void look_on(std::string clusters) { clusters_ = std::move(clusters); }

  // The most tasks to submit: what the spec asks for, within the cluster's limit on arrays.
  std::size_t most_tasks() const;

  // Runs `script` as tasks 1 to `tasks`, with their logs in its folder. Gives the job's number,
  // with its cluster if sbatch names one.
  std::string submit(const std::filesystem::path& script, std::size_t tasks);

  // Whether any task waits or runs; nothing if the controller does not answer.
  std::optional<bool> active() const;

  bool cancel() const;

 private:
  void add_switch(const std::string& key, bool on);
  std::vector<std::string> on_clusters(std::vector<std::string> command) const;

  Monitor& monitor_;
  std::string name_;
  std::string clusters_;
  std::vector<std::string> flags_;
  std::vector<std::string> unset_;  // variables that would undo a `false` in the spec
  std::size_t tasks_ = 100;
  std::size_t at_once_ = 0;
};

// The clusters to which sbatch would send a job from this environment; empty for the local one.
std::string default_clusters();

}  // namespace leaklab::host
