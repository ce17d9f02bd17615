// Trains attackers to guess S from Y, and scores the best on rows that it never saw.
//
// `inference_gain` is the log loss of the blind guess less the attacker's. For the best possible
// attacker it is I(S;Y) (du Pin Calmon and Fawaz 2012). `min_entropy_leakage` is the log of the
// ratio of the two accuracies (Smith 2009). A failed attack is no proof of privacy: another
// attacker, or one with side knowledge, may do better. A gap is no secret, so only known secrets
// are guessed.
#include <leaklab/plugin.hpp>

#include "learners/scores.hpp"
#include "tally/means.hpp"

namespace {

using namespace leaklab;

std::vector<Metric> metrics_of(const learners::Result& result) {
  std::vector<Metric> metrics = learners::basic_scores(result);
  std::vector<double> gains = result.blind.log_loss;
  for (std::size_t row = 0; row < gains.size(); ++row) gains[row] -= result.best.log_loss[row];
  metrics.push_back(tally::mean_metric("inference_gain", gains, "nats", result.blocks));
  if (result.classes > 0) {
    metrics.push_back(learners::log_ratio("min_entropy_leakage", result.best.correct,
                                          result.blind.correct, result.blocks));
  }
  for (Metric& metric : metrics) {
    metric.evidence.kind = Evidence::Kind::estimate;
    if (metric.interval == Interval::none) continue;
    metric.evidence.confidence = 0.95;
    metric.evidence.basis = Evidence::Basis::asymptotic;
  }
  return metrics;
}

class Attack {
 public:
  static constexpr auto name = "attack";
  static constexpr auto summary = "How well trained attackers guess the secret from the release";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) { options_.declare(parameters); }

  void measure(const Cell& cell, Context& context) const {
    if (cell.secret.columns() == 0) throw Skipped("there is no secret to guess");
    auto results = learners::guess_known(cell.release, cell.secret, options_, context);
    if (results.empty()) throw Skipped("too few rows have a known secret to guess");
    learners::report(std::move(results), metrics_of, context);
  }

 private:
  learners::Options options_;
};

}  // namespace

LEAKLAB_MEASURE(Attack)
