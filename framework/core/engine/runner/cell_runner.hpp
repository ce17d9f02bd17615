// Computes cells. It keeps the last source and the last group, so that cells which
// share a table or a fit pay for it once.
#pragma once

#include <exception>

#include "runner/tasks.hpp"
#include "stages/fit.hpp"

namespace leaklab::host {

class CellRunner {
 public:
  CellRunner(PluginHost& host, Monitor& monitor);
  ~CellRunner();

  Computed run(const CellTask& task);

  // Throws BadInput, with the place in the spec, for what would fail every cell of an entry.
  Checked check(const CheckTask& task);

  // Drops all that was made from files.
  void forget();

 private:
  // What a stage reported and asked for, or threw. Every cell after it shares that.
  struct Trace {
    Recorder reports;
    PluginHost::Requests requests{};
    std::exception_ptr error{};
    double confidence = usual_confidence;  // of intervals that state none
  };
  struct Group;

  template <class Work>
  Trace traced(const Work& work);
  void load_source(const Entry& entry);
  void load_group(const CellTask& task);
  void estimate(const CellTask& task, Quantity quantity, Computed& computed);
  void measure(const CellTask& task, Computed& computed);
  void finish(Trace trace, std::vector<Metric> metrics, double seconds, Computed& computed);

  PluginHost& host_;
  Monitor& monitor_;
  std::size_t threads_ = 1;
  std::optional<std::string> source_identity_;
  std::unique_ptr<LoadedSource> source_;
  Trace source_trace_;
  std::unique_ptr<Group> group_;
  PluginHost::Requests requests_;
};

// Computes cells, and sees to it that each one read the very files whose hashes it records.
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
