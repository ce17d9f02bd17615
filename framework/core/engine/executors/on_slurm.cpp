// Runs the missing cells as a Slurm job array. Each task writes a result file of its own in
// FILE.slurm/, and what has finished is read from those files alone: Slurm forgets a job soon after
// it ends, and may have no accounting database.
#include <fmt/format.h>

#include <thread>

#include "digest/digest.hpp"
#include "executors/slurm.hpp"
#include "executors/workers.hpp"
#include "runner/run.hpp"
#include "system/replacement.hpp"
#include "system/surroundings.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

class JobArray {
 public:
  JobArray(Run& run, Store& store, Monitor& monitor)
      : run_(run),
        store_(store),
        monitor_(monitor),
        folder_(fs::weakly_canonical(fs::absolute(store.file())).string() + ".slurm"),
        job_("leaklab-" + digest(folder_.string()).substr(0, 12), run.grid().spec().slurm,
             monitor) {}

  std::size_t compute(const std::string& order) {
    if (fs::exists(folder_)) {
      if (fs::exists(cluster_file())) job_.look_on(read_file(cluster_file()));
      if (job_.active().value_or(true)) monitor_.note("waiting for the job of an earlier run");
      follow(missing());
      if (monitor_.cancelled()) return pending_.size();
      fs::remove_all(folder_);
      job_.look_on(default_clusters());
    }
    const std::vector<std::size_t> cells = missing();
    if (cells.empty()) return 0;
    submit(cells, order);
    follow(cells);
    if (monitor_.cancelled()) return pending_.size();
    if (pending_.empty()) {
      fs::remove_all(folder_);
    } else {
      monitor_.note(
          fmt::format("{} cells did not finish; the tasks' logs are in {}, and the same command "
                      "submits only those cells",
                      pending_.size(), folder_.string()));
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
  void submit(const std::vector<std::size_t>& cells, const std::string& order) {
    const std::size_t most = job_.most_tasks();
    std::vector<std::string> lists;
    std::size_t group = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0 && run_.grid().group_of(cells[i]) != run_.grid().group_of(cells[i - 1])) ++group;
      if (lists.size() <= group % most) lists.emplace_back();
      lists[group % most] += run_.grid().id(cells[i]) + "\n";
    }
    fs::create_directory(folder_);
    for (std::size_t task = 1; task <= lists.size(); ++task) {
      replace_file(folder_ / (std::to_string(task) + ".cells"), lists[task - 1]);
    }
    // It may hold tables, and is as private as a fit.
    Replacement(folder_ / "order", program_hash() + order, Content::fit).commit();
    // The first count of cores is set only if it was asked for; the second is all that was given.
    replace_file(folder_ / "task.sh",
                 "#!/bin/sh\ncd " + shell_word(fs::current_path()) + " && exec " +
                     shell_word(worker_program()) + " task " + shell_word(folder_) +
                     R"( "$SLURM_ARRAY_TASK_ID" "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}")"
                     "\n");
    replace_file(cluster_file(), job_.clusters());
    std::string number;
    try {
      number = job_.submit(folder_ / "task.sh", lists.size());
    } catch (const BadInput&) {
      fs::remove(cluster_file());  // a misspelt cluster would never answer
      throw;
    }
    replace_file(cluster_file(), job_.clusters());
    monitor_.note(
        fmt::format("submitted job {}: {} cells in {} tasks", number, cells.size(), lists.size()));
  }

  void follow(const std::vector<std::size_t>& cells) {
    pending_.clear();
    sizes_.clear();
    for (const std::size_t cell : cells) pending_[run_.grid().id(cell)] = cell;
    monitor_.begin("cells", cells.size());
    // Asking often at first suits short jobs; asking seldom later spares a shared controller.
    for (auto pause = 200ms;; pause = std::min(pause * 5 / 4, 15'000ms)) {
      const bool stopping = monitor_.cancelled();
      if (stopping && !job_.cancel()) monitor_.warn("the job could not be cancelled");
      const std::optional<bool> active = stopping ? false : job_.active();
      if (!active) monitor_.warn("Slurm does not answer; still waiting");
      collect(active == false);
      if (active == false) break;
      store_.checkpoint();
      for (auto left = pause; left > 0ms && !monitor_.cancelled(); left -= 50ms) {
        std::this_thread::sleep_for(50ms);
      }
    }
  }

  // Takes the finished cells from every task whose files have grown.
  void collect(bool last_time) {
    for (const auto& entry : fs::directory_iterator(folder_)) {
      const fs::path& file = entry.path();
      if (file.extension() != ".h5") continue;
      std::error_code absent;
      const std::pair size(fs::file_size(file, absent),
                           fs::file_size(file.string() + ".journal", absent));
      if (std::exchange(sizes_[file], size) == size && !last_time) continue;
      try {
        for (CellResult& cell : load_results(file, monitor_.warner()).cells) take(std::move(cell));
      } catch (const BadInput& error) {
        monitor_.warn(error.what());
      }
    }
  }

  void take(CellResult cell) {
    const auto wanted = pending_.find(cell.id);
    if (wanted == pending_.end()) return;
    if (!run_.provenance().current(cell, run_.grid().at(wanted->second))) {
      monitor_.warn(
          "a task used other input files or plugins, or another leaklab; its cells are "
          "left out");
      return;
    }
    pending_.erase(wanted);
    store_.add(std::move(cell));
    monitor_.advance();
  }

  Run& run_;
  Store& store_;
  Monitor& monitor_;
  fs::path folder_;
  SlurmJob job_;
  std::unordered_map<std::string, std::size_t> pending_;
  std::map<fs::path, std::pair<std::uintmax_t, std::uintmax_t>> sizes_;
};

class OnSlurm : public Executor {
 public:
  OnSlurm(std::unique_ptr<Executor> local, std::string order, Monitor& monitor)
      : local_(std::move(local)), order_(std::move(order)), monitor_(monitor) {}

  std::string perform(Task task, std::string request) override {
    return local_->perform(task, std::move(request));
  }

  std::size_t compute(Run& run, const std::vector<std::size_t>& /*cells*/, Store& store) override {
    need(!store.file().empty(), "the executor slurm needs ‹out›, on a disk that the nodes share");
    local_->compute(run, {}, store);  // which lets its workers go
    return JobArray(run, store, monitor_).compute(order_);
  }

  bool computes_here() const override { return false; }

 private:
  std::unique_ptr<Executor> local_;
  std::string order_;
  Monitor& monitor_;
};

}  // namespace

std::unique_ptr<Executor> on_slurm(std::unique_ptr<Executor> local, std::string order,
                                   Monitor& monitor) {
  return std::make_unique<OnSlurm>(std::move(local), std::move(order), monitor);
}

}  // namespace leaklab::host
