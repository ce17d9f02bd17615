// Trains a decoder to recover each column of X from Y, and scores it on rows that it never saw.
//
// The cross-entropy is the sum of the columns' log losses, which is at least H(X|Y) in expectation.
// Columns are decoded one by one, so what they say about each other is counted again in each. A
// number is given a normal law, whose log loss depends on its unit and may be negative.
#include <leaklab/plugin.hpp>

#include "columns/gaps.hpp"
#include "learners/contest.hpp"
#include "tally/means.hpp"

namespace {

using namespace leaklab;

// For each test row, a sum over columns.
class Totals {
 public:
  void add(const std::vector<double>& values, double factor = 1, double offset = 0) {
    sums_.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) sums_[i] += factor * values[i] + offset;
    ++columns_;
  }

  const std::vector<double>& sums() const { return sums_; }

  std::vector<double> means() const {
    std::vector<double> result = sums_;
    for (double& value : result) value /= columns_;
    return result;
  }

 private:
  std::vector<double> sums_;
  double columns_ = 0;
};

void report(const std::vector<learners::Result>& results,
            learners::Performance learners::Result::* guesser, const std::string& prefix,
            const Context& context) {
  Totals log_loss;
  Totals wrong;
  Totals squared;
  Totals relative;
  for (const learners::Result& result : results) {
    const learners::Performance& performance = result.*guesser;
    log_loss.add(performance.log_loss);
    if (result.classes > 0) {
      wrong.add(performance.correct, -1, 1);
    } else {
      squared.add(performance.squared, result.spread * result.spread);
      relative.add(performance.squared);
    }
  }
  const Blocks& blocks = results.front().blocks;
  context.metric(tally::mean_metric(prefix + "cross_entropy", log_loss.sums(), "nats", blocks));
  if (!wrong.sums().empty()) {
    context.metric(tally::share_metric(prefix + "error_rate", wrong.means(), tally::z95, blocks));
  }
  if (!squared.sums().empty()) {
    context.metric(tally::mean_metric(prefix + "mean_squared", squared.means(), "", blocks));
    context.metric(tally::mean_metric(prefix + "relative_squared", relative.means(), "", blocks));
  }
}

class Reconstruction {
 public:
  static constexpr auto name = "reconstruction";
  static constexpr auto summary = "How well a trained decoder recovers the data from the release";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) { options_.declare(parameters); }

  void measure(const Cell& cell, Context& context) const {
    columns::UsableRows usable(cell.data.rows());
    usable.leave_out_gaps(cell.data, columns::Gaps::marked);
    if (!usable.all())
      context.warn(usable.loss() + "; name fewer columns in \"data\" to keep more");
    const auto known = [rows = usable.rows(), &usable](FrameView frame) {
      return usable.all() ? side_by_side(frame, {}) : take_rows(frame, rows);
    };
    const Frame data = known(columns::without_marks(cell.data));
    const learners::Contest contest(known(cell.release), context.blocks().of_rows(usable.rows()),
                                    options_, context);
    std::vector<learners::Result> results;
    for (std::size_t i = 0; i < data.columns(); ++i) {
      results.push_back(contest.run(data.view().slice_columns(i, 1)));
      context.progress(static_cast<double>(i + 1) / static_cast<double>(data.columns()));
    }
    report(results, &learners::Result::best, "", context);
    report(results, &learners::Result::blind, "baseline_", context);
  }

 private:
  learners::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Reconstruction)
