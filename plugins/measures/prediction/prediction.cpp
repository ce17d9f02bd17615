// What the release is still good for: trains learners to predict the source's target from Y, and
// scores the best on rows that it never saw. It assumes that whoever uses the release has the
// target for the rows that they train on. A gap is no target, so only known ones are predicted.
#include <leaklab/plugin.hpp>

#include "columns/gaps.hpp"
#include "learners/scores.hpp"
#include "tally/means.hpp"

namespace {

using namespace leaklab;

std::vector<Metric> metrics_of(const learners::Result& result) {
  std::vector<Metric> metrics = learners::basic_scores(result);
  if (result.classes == 2) {
    metrics.push_back(
        learners::area_under_curve(result.best.positive, result.truth, result.blocks));
  }
  if (result.classes > 0) {
    metrics.push_back(tally::mean_metric("log_loss", result.best.log_loss, "nats", result.blocks));
    metrics.push_back(
        tally::mean_metric("baseline_log_loss", result.blind.log_loss, "nats", result.blocks));
  }
  return metrics;
}

class Prediction {
 public:
  static constexpr auto name = "prediction";
  static constexpr auto summary = "How well the release predicts the table's target";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) { options_.declare(parameters); }

  void measure(const Cell& cell, Context& context) const {
    if (cell.target.columns() == 0) throw Skipped("the source has no target: set \"target\" on it");
    Frame inputs;  // a target that is published too must not predict itself
    for (const ColumnView column : cell.release) {
      if (!cell.target.find(columns::marked_name(column))) inputs.borrow(column);
    }
    auto results = learners::guess_known(inputs, cell.target, options_, context);
    if (results.empty()) throw Skipped("too few rows have a known target to predict");
    learners::report(std::move(results), metrics_of, context);
  }

 private:
  learners::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Prediction)
