// Runs the cells of a spec that a result file lacks.
#pragma once

#include "runner/progress.hpp"
#include "runner/provenance.hpp"
#include "runner/workers.hpp"
#include "store/store.hpp"

namespace leaklab::host {

// Shard `index` of `count`, from 1, takes every count-th group of cells.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;

  bool holds(std::size_t group) const { return group % count == index - 1; }
};

struct RunOptions {
  std::size_t jobs = 1;
  Limits limits;
  Shard shard;
  bool here = true;  // whether the cells are to run on this machine
};

class Run {
 public:
  Run(const Spec& spec, PluginHost& host, RunOptions options);

  const Grid& grid() const { return grid_; }
  const std::vector<std::string>& ids() const { return ids_; }
  Provenance& provenance() { return provenance_; }

  // The shard's cells, and those of them that are absent, failed or stale.
  std::size_t size() const;
  std::vector<std::size_t> missing(
      const std::function<const CellResult*(const std::string&)>& find);

  // Tries each entry that these cells use in a worker. Throws BadInput for a missing column, an
  // unreadable table and the like. Gives the plugins' crashes, which will cost only their cells.
  std::vector<std::string> check(const std::vector<std::size_t>& cells);

  // Tells the store which cells belong in it.
  void begin(Store& store);

  // Call `check` and `begin` first. Stops early, with all finished cells stored, on an
  // Interruption.
  void compute(const std::vector<std::size_t>& cells, Store& store);

 private:
  Workers start_workers(std::size_t cells);
  CellResult accept(const Finished& finished, Progress& progress);

  PluginHost& host_;
  RunOptions options_;
  Grid grid_;
  Provenance provenance_;
  std::vector<std::string> ids_;
  std::vector<bool> learns_;  // by mechanism
  SetupPool setups_;
};

}  // namespace leaklab::host
