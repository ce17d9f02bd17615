// Trains attackers to guess S from Y, and scores the best on rows that it never saw.
//
// `inference_gain` is the log loss of the blind guess less the attacker's. For the best possible
// attacker it is I(S;Y) (du Pin Calmon and Fawaz 2012). `min_entropy_leakage` is the log of the
// ratio of the two accuracies (Smith 2009). A failed attack is no proof of privacy: another
// attacker, or one with side knowledge, may do better. A gap is no secret, so only known secrets
// are guessed. With known columns, an attacker who has only those and one who has the release too
// are scored on the same rows.
#include <leaklab/plugin.hpp>

#include "certificate/known.hpp"
#include "learners/scores.hpp"
#include "tally/means.hpp"

namespace {

using namespace leaklab;

Metric as_estimate(Metric metric) {
  metric.evidence.kind = Evidence::Kind::estimate;
  if (metric.interval == Interval::none) return metric;
  metric.evidence.confidence = 0.95;
  metric.evidence.basis = Evidence::Basis::asymptotic;
  return metric;
}

std::vector<Metric> metrics_of(const learners::Result& result) {
  std::vector<Metric> metrics = learners::basic_scores(result);
  std::vector<double> gains = result.blind.log_loss;
  for (std::size_t row = 0; row < gains.size(); ++row) gains[row] -= result.best.log_loss[row];
  metrics.push_back(tally::mean_metric("inference_gain", gains, "nats", result.blocks));
  if (result.classes > 0) {
    metrics.push_back(learners::log_ratio("min_entropy_leakage", result.best.correct,
                                          result.blind.correct, result.blocks));
  }
  if (result.classes == 2) {
    metrics.push_back(
        learners::area_under_curve(result.best.positive, result.truth, result.blocks));
  }
  for (Metric& metric : metrics) metric = as_estimate(std::move(metric));
  return metrics;
}

// Marks follow all other columns.
Frame joined_inputs(FrameView known, FrameView release) {
  Frame inputs;
  for (const bool marks : {false, true}) {
    for (const ColumnView column : side_by_side(known, release)) {
      if (column.marks_gaps() == marks) inputs.borrow(column);
    }
  }
  return inputs;
}

// A released column may have a known one's name.
Frame named_apart(FrameView known) {
  Frame apart;
  for (const ColumnView column : known) {
    apart.add(" " + column.name(), {column.values().begin(), column.values().end()}, column.type(),
              column.levels());
  }
  return apart;
}

void report_with_known(const Cell& cell, FrameView known, const learners::Options& options,
                       Context& context) {
  // One seed gives both attackers the same rows to learn from and to be scored on.
  const std::uint64_t seed = context.random().bits();
  const auto attack = [&](FrameView inputs, const std::string& prefix) {
    Recorder reports;
    Context own = context.part(reports, Random(seed), context.threads());
    own.set_blocks(context.blocks());
    auto results = learners::guess_known(inputs, cell.secret, options, own);
    learners::report(results, metrics_of, own);
    for (Metric& metric : reports.metrics) {
      if (metric.name.starts_with("baseline_")) continue;
      metric.name.insert(0, prefix);
      context.metric(metric);
    }
    return results;
  };
  const auto alone = attack(known, "known.");
  const auto both = attack(joined_inputs(known, cell.release), "with_known.");
  std::vector<Metric> added;
  for (std::size_t i = 0; i < std::min(alone.size(), both.size()); ++i) {
    if (alone[i].truth != both[i].truth) continue;
    std::vector<double> gains = alone[i].best.log_loss;
    for (std::size_t row = 0; row < gains.size(); ++row) gains[row] -= both[i].best.log_loss[row];
    added.push_back(
        as_estimate(tally::mean_metric("added." + both[i].name, gains, "nats", both[i].blocks)));
  }
  if (added.empty()) return;
  Metric most = std::ranges::max(added, {}, &Metric::value);
  most.name = "added";
  context.metric(most);
  for (std::size_t i = 0; added.size() > 1 && i < added.size(); ++i) context.metric(added[i]);
}

class Attack {
 public:
  static constexpr auto name = "attack";
  static constexpr auto summary = "How well trained attackers guess the secret from the release";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    options_.declare(parameters);
    parameters.add("side_knowledge", side_knowledge_,
                   "Attack with the source's `known` columns too");
    parameters.add("whole_units", whole_units_,
                   "Read the source's `window` or `group` together, and not each row by itself");
  }

  void measure(const Cell& cell, Context& context) const {
    if (cell.secret.columns() == 0) throw Skipped("there is no secret to guess");
    auto results = learners::guess_known(cell.release, cell.secret, options_, context);
    if (results.empty()) throw Skipped("too few rows have a known secret to guess");
    learners::report(std::move(results), metrics_of, context);
    const Frame known = named_apart(certificate::known_in(cell.target));
    if (known.columns() > 0) report_with_known(cell, known, options_, context);
  }

 private:
  learners::Options options_;
  bool side_knowledge_ = true;  // the host reads these two
  bool whole_units_ = true;
};

}  // namespace

LEAKLAB_MEASURE(Attack)
