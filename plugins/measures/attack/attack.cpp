// Trains attackers to guess S from Y, and scores the best on rows that it never saw.
//
// `inference_gain` is the log loss of the blind guess less the attacker's. For the best possible
// attacker it is I(S;Y) (du Pin Calmon and Fawaz 2012). `min_entropy_leakage` is the log of the
// ratio of the two accuracies (Smith 2009). A failed attack is no proof of privacy: another
// attacker, or one with side knowledge, may do better. A gap is no secret, so only known secrets
// are guessed.
#include <leaklab/plugin.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "learners/scores.hpp"
#include "tally/diversity.hpp"
#include "tally/means.hpp"

namespace {

using namespace leaklab;

std::vector<Metric> metrics_of(const learners::Result& result) {
  std::vector<Metric> metrics = learners::basic_scores(result);
  std::vector<double> gains = result.blind.log_loss;
  for (std::size_t row = 0; row < gains.size(); ++row) gains[row] -= result.best.log_loss[row];
  metrics.push_back(tally::mean_metric("inference_gain", gains, "nats"));
  if (result.classes > 0) {
    metrics.push_back(
        learners::log_ratio("min_entropy_leakage", result.best.correct, result.blind.correct));
  }
  for (Metric& metric : metrics) {
    metric.evidence.kind = Evidence::Kind::estimate;
    if (metric.interval == Interval::none) continue;
    metric.evidence.confidence = 0.95;
    metric.evidence.basis = Evidence::Basis::asymptotic;
  }
  return metrics;
}

std::vector<std::size_t> rows_without_gaps(FrameView secret) {
  const std::vector<double> known = tally::known_rows(secret);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < known.size(); ++row) {
    if (known[row] == 1) rows.push_back(row);
  }
  return rows;
}

class Attack {
 public:
  static constexpr auto name = "attack";
  static constexpr auto summary = "How well trained attackers guess the secret from the release";

  void declare(Parameters& parameters) { options_.declare(parameters); }

  void measure(const Cell& cell, Context& context) const {
    if (cell.secret.columns() == 0) throw Skipped("there is no secret to guess");
    Frame complete;
    Frame classes;
    std::vector<FrameView> with_gaps;
    for (std::size_t i = 0; i < cell.secret.columns(); ++i) {
      const FrameView column = cell.secret.slice_columns(i, 1);
      if (learners::is_class(column)) classes.borrow(column[0]);
      if (rows_without_gaps(column).size() == column.rows()) {
        complete.borrow(column[0]);
      } else {
        with_gaps.push_back(column);
      }
    }
    // Each alone, so that a gap in one hides nothing about another, and then all classes together.
    if (!with_gaps.empty() && classes.columns() > 1) with_gaps.push_back(classes);
    std::vector<learners::Result> results;
    if (complete.columns() > 0) {
      results = learners::Contest(cell.release, options_, context).run_all(complete);
    }
    for (const FrameView secret : with_gaps) add_known(secret, cell.release, results, context);
    if (results.empty()) throw Skipped("too few rows have a known secret to guess");
    learners::report(std::move(results), metrics_of, context);
  }

 private:
  void add_known(FrameView secret, FrameView release, std::vector<learners::Result>& results,
                 Context& context) const {
    const std::vector<std::size_t> rows = rows_without_gaps(secret);
    const std::string known = fmt::format(
        "{} is known in {} of {} rows", fmt::join(secret.names(), "+"), rows.size(), secret.rows());
    try {
      const learners::Contest contest(take_rows(release, rows), options_, context);
      results.push_back(contest.run(take_rows(secret, rows)));
      context.note(known + ", and only those are guessed");
    } catch (const Skipped& reason) {
      context.warn(known + ", and is not guessed: " + reason.what());
    }
  }

  learners::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Attack)
