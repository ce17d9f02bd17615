// Computes cells, and sees to it that each one read the very files whose hashes it records.
#pragma once

#include "runner/cell_runner.hpp"

namespace leaklab::host {

class WatchedRunner {
 public:
  WatchedRunner(PluginHost& host, Monitor& monitor) : runner_(host, monitor) {}

  // The tasks Task::check and Task::cell.
  std::string check(std::string request);
  std::string cell(std::string request);

 private:
  // A cell fails if a file of its source has changed. A program may well write a file among its
  // arguments, so after a change to any other file the cell warns, and is never reused.
  Computed run(const CellTask& task);

  // Whether the point's files were touched; if so, all that was made from them is dropped.
  bool forget_if_touched(const Point& point);

  CellRunner runner_;
  InputFiles files_;
};

}  // namespace leaklab::host
