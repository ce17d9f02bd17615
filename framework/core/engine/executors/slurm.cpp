#include "executors/slurm.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "loader/schema.hpp"
#include "program/process.hpp"
#include "spec/sweep.hpp"
#include "system/files.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

// Options of sbatch that ask for resources. Those that could run a program or move the job's files,
// such as wrap, export and output, are left out: a spec may come from someone else.
const std::vector<std::string> allowed_keys{
    "tasks",     "at_once",   "account",     "begin", "comment",  "constraint", "cpus_per_task",
    "exclude",   "exclusive", "gpus",        "gres",  "hint",     "licenses",   "mail_type",
    "mail_user", "mem",       "mem_per_cpu", "nice",  "nodelist", "no_requeue", "partition",
    "qos",       "requeue",   "reservation", "time",  "time_min", "tmp",        "wckey"};

// The states from which a task never runs again, by squeue(1). A task that is requeued after
// NODE_FAIL or PREEMPTED shows as pending instead.
const std::vector<std::string> final_states{"BOOT_FAIL", "CANCELLED",    "COMPLETED", "DEADLINE",
                                            "FAILED",    "NODE_FAIL",    "PREEMPTED", "REVOKED",
                                            "TIMEOUT",   "OUT_OF_MEMORY"};

// Settings that Slurm's commands would take from the environment: filters that hide our job, a
// cluster other than the one that we name, a wait that would keep sbatch from returning, streams
// other than the task's log, and the size of an allocation that we ourselves run in.
const std::vector<std::string> withheld_variables{
    "SQUEUE_",      "SCANCEL_",      "SLURM_CLUSTERS=", "SBATCH_CLUSTERS=",
    "SBATCH_WAIT=", "SBATCH_ERROR=", "SBATCH_INPUT=",   "SLURM_CPUS_PER_TASK="};

// The program's output, or nothing if it failed. What it complains of goes to the monitor.
std::optional<std::string> output_of(std::vector<std::string> command, Monitor& monitor,
                                     std::vector<std::string> unset = {}) {
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  unset.insert(unset.end(), withheld_variables.begin(), withheld_variables.end());
  std::optional<program::Process> process;
  try {
    process.emplace(
        program::Process::Setup{std::move(command),
                                {{output.get(), STDOUT_FILENO}, {errors.get(), STDERR_FILENO}},
                                {},
                                unset});
  } catch (const BadInput& error) {
    throw BadInput(error.what() + std::string("; the executor slurm needs Slurm's commands"));
  }
  process->has_ended(true);
  const auto text_in = [](const Descriptor& file) {
    lseek(file.get(), 0, SEEK_SET);
    return read_rest(file.get(), "what Slurm said");
  };
  std::istringstream complaints(text_in(errors));
  for (std::string line; std::getline(complaints, line);) monitor.note(line);
  return process->status() == 0 ? std::optional(text_in(output)) : std::nullopt;
}

std::string own_jobs() { return "--user=" + std::to_string(getuid()); }

}  // namespace

std::string default_clusters() {
  for (const char* variable : {"SLURM_CLUSTERS", "SBATCH_CLUSTERS"}) {
    const char* names = std::getenv(variable);
    if (names != nullptr && *names != '\0') return names;
  }
  return "";
}

SlurmJob::SlurmJob(std::string name, const Value& options, Monitor& monitor)
    : monitor_(monitor), name_(std::move(name)), clusters_(default_clusters()) {
  for (const std::string& written : options.keys()) {
    const Value& value = *options.find(written);
    std::string key = written;
    std::ranges::replace(key, '-', '_');
    if (std::ranges::count(allowed_keys, key) == 0) {
      throw BadInput("[slurm] has no key \"" + written + "\"; " + nearest_of(key, allowed_keys));
    }
    if (key == "tasks" || key == "at_once") {
      const Parameter count = key_of_type(key, Value::Type::integer).at_least(1);
      (key == "tasks" ? tasks_ : at_once_) = checked(value, count, "[slurm]").integer();
      continue;
    }
    if (value.is(Value::Type::list) || value.is(Value::Type::table)) {
      throw BadInput("\"" + written + "\" of [slurm] must be text, a number, true or false");
    }
    if (value.is(Value::Type::boolean)) {
      add_switch(key, value.boolean());
    } else {
      std::ranges::replace(key, '_', '-');
      flags_.push_back("--" + key + "=" + to_display(value));
    }
  }
}

void SlurmJob::add_switch(const std::string& key, bool on) {
  if (key == "requeue" || key == "no_requeue") {
    flags_.emplace_back(on == (key == "requeue") ? "--requeue" : "--no-requeue");
  } else if (on && (key == "exclusive" || key == "nice")) {
    flags_.push_back("--" + key);
  } else if (on) {
    throw BadInput("\"" + key + "\" of [slurm] needs a value, not true");
  } else if (key == "exclusive") {
    unset_.emplace_back("SBATCH_EXCLUSIVE=");
  }
}

std::vector<std::string> SlurmJob::on_clusters(std::vector<std::string> command) const {
  if (!clusters_.empty()) command.insert(command.begin() + 1, "--clusters=" + clusters_);
  return command;
}

std::size_t SlurmJob::most_tasks() const {
  // scontrol asks one cluster; among several, the local one's limit has to serve.
  const std::vector<std::string> command{"scontrol", "show", "config"};
  const bool several = clusters_ == "all" || clusters_.find(',') != std::string::npos;
  const std::string settings =
      output_of(several ? command : on_clusters(command), monitor_).value_or("");
  const auto number = [&](const std::string& key, std::size_t otherwise) {
    const std::size_t start = settings.find(key);
    if (start == std::string::npos) return otherwise;
    return std::strtoul(&settings[settings.find('=', start) + 1], nullptr, 10);
  };
  // An index must be below MaxArraySize, which is 1001 unless set; ours start at 1.
  const std::size_t indices = number("MaxArraySize", 1001);
  if (indices < 2)
    throw BadInput("this cluster allows no job arrays; use ‹shard› in jobs of your own");
  return std::min({tasks_, indices - 1, number("max_array_tasks", tasks_)});
}

std::string SlurmJob::submit(const std::filesystem::path& script, std::size_t tasks) {
  const std::string throttle = at_once_ == 0 ? "" : "%" + std::to_string(at_once_);
  std::vector<std::string> command{"sbatch",
                                   "--parsable",
                                   "--job-name=" + name_,
                                   "--array=1-" + std::to_string(tasks) + throttle,
                                   "--chdir=" + script.parent_path().string(),
                                   "--output=%a.log",
                                   "--open-mode=append"};
  command.insert(command.end(), flags_.begin(), flags_.end());
  command.push_back(script.string());
  const auto reply = output_of(on_clusters(command), monitor_, unset_);
  if (!reply) throw BadInput("sbatch refused the job; check the spec's [slurm] table");
  // "NUMBER" or "NUMBER;CLUSTER", after any lines of a site's own.
  std::string line = reply->substr(0, reply->find_last_not_of(" \r\n") + 1);
  line.erase(0, line.rfind('\n') + 1);
  const std::size_t mark = line.find(';');
  if (mark == std::string::npos) return line;
  clusters_ = line.substr(mark + 1);
  return line.substr(0, mark) + " on " + clusters_;
}

std::optional<bool> SlurmJob::active() const {
  const auto listed = output_of(on_clusters({"squeue", "--noheader", "--all", "--states=all",
                                             "--format=%T", "--name=" + name_, own_jobs()}),
                                monitor_);
  if (!listed) return std::nullopt;
  std::istringstream lines(*listed);
  for (std::string line; std::getline(lines, line);) {
    std::string state;
    // With --clusters, squeue may put the cluster's name above its jobs.
    if (!(std::istringstream(line) >> state) || state == "CLUSTER:") continue;
    if (std::ranges::count(final_states, state) == 0) return true;
  }
  return false;
}

bool SlurmJob::cancel() const {
  return output_of(on_clusters({"scancel", "--name=" + name_, own_jobs()}), monitor_).has_value();
}

}  // namespace leaklab::host
