// Computes cells, inside a worker. It keeps the last source and the last group, so that cells which
// share a table or a fit pay for it once.
#pragma once

#include <exception>

#include "runner/provenance.hpp"
#include "stages/fit.hpp"

namespace leaklab::host {

struct Computed {
  CellResult cell;
  std::vector<std::string> warnings;
};

class CellRunner {
 public:
  // `blank` gives each stage's recorder its links to the host.
  CellRunner(const Grid& grid, const Provenance& provenance, PluginHost& host, Recorder blank,
             std::size_t threads);
  ~CellRunner();

  Computed run(std::size_t cell);

  // Both throw BadInput, with the place in the spec, for what would fail every cell of an entry.
  // The first tells for each mechanism whether it learns.
  std::vector<bool> check_source(const Entry& source);
  void check_methods();

  // The columns that the source last checked draws; 0 if it has rows of its own.
  std::size_t drawn_columns() const { return drawn_columns_; }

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
  void load_group(std::size_t cell);
  void estimate(const Point& point, Quantity quantity, Computed& computed);
  void measure(const Point& point, Computed& computed);
  void finish(Trace trace, std::vector<Metric> metrics, double seconds, Computed& computed);

  const Grid& grid_;
  const Provenance& provenance_;
  PluginHost& host_;
  Recorder blank_;
  std::size_t threads_;
  const Entry* source_entry_ = nullptr;
  std::unique_ptr<LoadedSource> source_;
  Trace source_trace_;
  std::unique_ptr<Group> group_;
  PluginHost::Requests requests_;
  std::size_t drawn_columns_ = 0;
};

}  // namespace leaklab::host
