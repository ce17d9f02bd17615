// Computes cells, and sees to it that each one read the very files whose hashes it records.
#pragma once

#include "runner/cell_runner.hpp"

namespace leaklab::host {

class WatchedRunner {
 public:
  WatchedRunner(const Grid& grid, Provenance& provenance, PluginHost& host, Recorder blank,
                std::size_t threads);

  CellRunner& runner();

  // A cell fails if a file of its source has changed. A program may well write a file among its
  // arguments, so after a change to any other file the cell warns, and is never reused.
  Computed run(std::size_t cell);

 private:
  // Whether the point's files were touched; if so, all that was made from them is dropped.
  bool forget_if_touched(const Point& point);
  Computed failed(std::size_t cell, const std::string& message) const;

  const Grid& grid_;
  Provenance& provenance_;
  PluginHost& host_;
  Recorder blank_;
  std::size_t threads_;
  std::unique_ptr<CellRunner> runner_;
};

}  // namespace leaklab::host
