#include "cluster/slurm.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <sstream>

#include "loader/nearest.hpp"
#include "loader/schema.hpp"
#include "spec/sweep.hpp"
#include "store/files.hpp"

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

// The program's output, or nothing if it failed. It has no shell, and shares our stderr.
std::optional<std::string> output_of(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error(cannot("run", command.front()));
  const Descriptor reading(ends[0]);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    errno = error;
    throw BadInput(cannot("run", command.front()) + "; --executor slurm needs Slurm's commands");
  }
  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = read(reading.get(), block.data(), block.size())) > 0;) {
    output.append(block.data(), got);
  }
  int status = 0;
  waitpid(process, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) == 0 ? std::optional(output) : std::nullopt;
}

std::string own_jobs() { return "--user=" + std::to_string(getuid()); }

}  // namespace

SlurmJob::SlurmJob(std::string name, const Value& options) : name_(std::move(name)) {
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
    std::ranges::replace(key, '_', '-');
    if (!value.is(Value::Type::boolean)) {
      flags_.push_back("--" + key + "=" + to_display(value));
    } else if (value.boolean()) {
      flags_.push_back("--" + key);
    }
  }
}

std::size_t SlurmJob::most_tasks() const {
  const std::string settings = output_of({"scontrol", "show", "config"}).value_or("");
  const auto number = [&](const std::string& key, std::size_t otherwise) {
    const std::size_t start = settings.find(key);
    if (start == std::string::npos) return otherwise;
    return std::strtoul(&settings[settings.find('=', start) + 1], nullptr, 10);
  };
  // An index must be below MaxArraySize, which is 1001 unless set; ours start at 1.
  const std::size_t indices = number("MaxArraySize", 1001);
  if (indices < 2)
    throw BadInput("this cluster allows no job arrays; use --shard in jobs of your own");
  return std::min({tasks_, indices - 1, number("max_array_tasks", tasks_)});
}

std::string SlurmJob::submit(const std::filesystem::path& script, std::size_t tasks) const {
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
  const auto reply = output_of(command);
  if (!reply) throw BadInput("sbatch refused the job; check the spec's [slurm] table");
  return reply->substr(0, reply->find_first_of(";\n"));
}

std::optional<bool> SlurmJob::active() const {
  const auto listed = output_of({"squeue", "--noheader", "--all", "--states=all", "--format=%T",
                                 "--name=" + name_, own_jobs()});
  if (!listed) return std::nullopt;
  std::istringstream states(*listed);
  for (std::string state; states >> state;) {
    if (std::ranges::count(final_states, state) == 0) return true;
  }
  return false;
}

bool SlurmJob::cancel() const {
  return output_of({"scancel", "--name=" + name_, own_jobs()}).has_value();
}

}  // namespace leaklab::host
