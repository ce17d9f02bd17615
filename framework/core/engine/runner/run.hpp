// Runs the cells of a spec that a result file lacks.
#pragma once

#include "executors/executor.hpp"
#include "runner/provenance.hpp"

namespace leaklab::host {

struct CellTask;

// What a run works with.
struct Means {
  PluginHost& host;
  Executor& executor;
  Monitor& monitor;
  std::size_t jobs;
};

// The job of Session::run.
RunOutcome run_spec(const RunRequest& request, const Means& means);

class Run {
 public:
  Run(const Spec& spec, Shard shard, const Means& means);

  const Grid& grid() const { return grid_; }
  Provenance& provenance() { return provenance_; }
  std::size_t jobs() const { return means_.jobs; }
  bool learns(std::size_t cell) const;  // whether its mechanism does; known after `check`

  // The shard's cells, and those of them that are absent, failed or stale.
  std::size_t size() const;
  std::vector<std::size_t> missing(
      const std::function<const CellResult*(const std::string&)>& find);

  // Tries each entry that these cells use. Throws BadInput for a missing column, an unreadable
  // table and the like. Gives the plugins' crashes, which will cost only their cells.
  std::vector<std::string> check(const std::vector<std::size_t>& cells);

  // For executors: the request of a Task::cell, a reply in place of one that never came, and the
  // cell in a reply, whose messages go to the monitor.
  std::string request_for(std::size_t cell, std::size_t threads) const;
  std::string failure_of(std::size_t cell, const std::string& message, double seconds) const;
  CellResult accept(const std::string& reply);

 private:
  CellTask task_for(std::size_t cell, std::size_t threads) const;

  Means means_;
  Shard shard_;
  Grid grid_;
  Provenance provenance_;
  std::vector<bool> learns_;  // by mechanism
  SetupPool setups_;
};

}  // namespace leaklab::host
