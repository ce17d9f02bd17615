#include "cluster/executor.hpp"

#include <iostream>
#include <map>
#include <thread>

#include "cluster/slurm.hpp"
#include "digest/digest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

class Executor {
 public:
  Executor(Run& run, Store& store, const fs::path& out)
      : run_(run),
        store_(store),
        folder_(fs::weakly_canonical(fs::absolute(out)).string() + ".slurm"),
        job_("leaklab-" + digest(folder_.string()).substr(0, 12), run.grid().spec().slurm) {}

  std::size_t compute(const std::vector<std::string>& command) {
    if (fs::exists(folder_)) {
      if (fs::exists(cluster_file())) job_.look_on(read_file(cluster_file()));
      if (job_.active().value_or(true)) std::cerr << "waiting for the job of an earlier run\n";
      follow(missing());
      if (Interruption::signal() != 0) return pending_.size();
      fs::remove_all(folder_);
      job_.look_on(default_clusters());
    }
    const std::vector<std::size_t> cells = missing();
    if (cells.empty()) return 0;
    submit(cells, command);
    follow(cells);
    if (pending_.empty() && Interruption::signal() == 0) {
      fs::remove_all(folder_);
    } else if (Interruption::signal() == 0) {
      std::cerr << pending_.size() << " cells did not finish; the tasks' logs are in "
                << folder_.string() << ", and the same command submits only those cells\n";
    }
    return pending_.size();
  }

 private:
  // Where the job is, for a later run in another environment.
  fs::path cluster_file() const { return folder_ / "cluster"; }

  std::vector<std::size_t> missing() {
    return run_.missing([&](const std::string& id) { return store_.find(id); });
  }

  // Deals whole groups out, so that a mechanism is still fitted once.
  void submit(const std::vector<std::size_t>& cells, const std::vector<std::string>& command) {
    const std::size_t most = job_.most_tasks();
    std::vector<std::string> lists;
    std::size_t group = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0 && run_.grid().group_of(cells[i]) != run_.grid().group_of(cells[i - 1])) ++group;
      if (lists.size() <= group % most) lists.emplace_back();
      lists[group % most] += run_.ids()[cells[i]] + "\n";
    }
    fs::create_directory(folder_);
    for (std::size_t task = 1; task <= lists.size(); ++task) {
      replace_file(folder_ / (std::to_string(task) + ".cells"), lists[task - 1]);
    }
    std::string script = "#!/bin/sh\ntask=" + shell_word(folder_) + "/$SLURM_ARRAY_TASK_ID\ncd " +
                         shell_word(fs::current_path()) + " && exec";
    for (const std::string& word : command) script += " " + shell_word(word);
    // The first is set only if it was asked for; the second is all that the task was given.
    script += R"( --out "$task.h5" --only "$task.cells")"
              R"( --jobs "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}")"
              "\n";
    replace_file(folder_ / "task.sh", script);
    replace_file(cluster_file(), job_.clusters());
    std::string number;
    try {
      number = job_.submit(folder_ / "task.sh", lists.size());
    } catch (const BadInput&) {
      fs::remove(cluster_file());  // a misspelt cluster would never answer
      throw;
    }
    replace_file(cluster_file(), job_.clusters());
    std::cerr << "submitted job " << number << ": " << cells.size() << " cells in " << lists.size()
              << " tasks\n";
  }

  void follow(const std::vector<std::size_t>& cells) {
    pending_.clear();
    sizes_.clear();
    for (const std::size_t cell : cells) pending_[run_.ids()[cell]] = cell;
    Progress progress(std::max<std::size_t>(cells.size(), 1));
    // Asking often at first suits short jobs; asking seldom later spares a shared controller.
    for (auto pause = 200ms;; pause = std::min(pause * 5 / 4, 15'000ms)) {
      const bool stopping = Interruption::signal() != 0;
      if (stopping && !job_.cancel()) progress.say("warning: the job could not be cancelled");
      const std::optional<bool> active = stopping ? false : job_.active();
      if (!active) progress.say("warning: Slurm does not answer; still waiting");
      collect(active == false, progress);
      progress.update(cells.size() - pending_.size());
      if (active == false) break;
      store_.checkpoint();
      for (auto left = pause; left > 0ms && Interruption::signal() == 0; left -= 50ms) {
        std::this_thread::sleep_for(50ms);
      }
    }
    store_.save();
  }

  // Takes the finished cells from every task whose files have grown.
  void collect(bool last_time, Progress& progress) {
    for (const auto& entry : fs::directory_iterator(folder_)) {
      const fs::path& file = entry.path();
      if (file.extension() != ".h5") continue;
      std::error_code absent;
      const std::pair size(fs::file_size(file, absent),
                           fs::file_size(file.string() + ".journal", absent));
      if (std::exchange(sizes_[file], size) == size && !last_time) continue;
      try {
        const Warn warn = [&](const std::string& text) { progress.say("warning: " + text); };
        for (CellResult& cell : load_results(file, warn).cells) take(std::move(cell), progress);
      } catch (const BadInput& error) {
        progress.say(std::string("warning: ") + error.what());
      }
    }
  }

  void take(CellResult cell, Progress& progress) {
    const auto wanted = pending_.find(cell.id);
    if (wanted == pending_.end()) return;
    if (!run_.provenance().current(cell, run_.grid().at(wanted->second))) {
      progress.say(
          "warning: a task used other input files or plugins, or another leaklab; its cells are "
          "left out");
      return;
    }
    pending_.erase(wanted);
    store_.add(std::move(cell));
  }

  Run& run_;
  Store& store_;
  fs::path folder_;
  SlurmJob job_;
  std::unordered_map<std::string, std::size_t> pending_;
  std::map<fs::path, std::pair<std::uintmax_t, std::uintmax_t>> sizes_;
};

}  // namespace

std::size_t compute_on_slurm(Run& run, Store& store, const fs::path& out,
                             const std::vector<std::string>& command) {
  return Executor(run, store, out).compute(command);
}

void check_slurm_options(const Spec& spec) {
  try {
    const SlurmJob job("", spec.slurm);
  } catch (const BadInput& error) {
    throw BadInput(spec.slurm_where + ": " + error.what());
  }
}

}  // namespace leaklab::host
