#include "stages/dependent_rows.hpp"

#include <cmath>

#include "dependent/likeness.hpp"
#include "dependent/thinning.hpp"
#include "stages/checks.hpp"

namespace leaklab::host {
namespace {

// Each costs an estimate, which for some estimators takes long however few the rows.
constexpr std::size_t most_thinned_sets = 20;
constexpr std::size_t jackknife_folds = 10;

}  // namespace

Estimate estimate_in_blocks(const Estimator& estimator, FrameView frame, const EstimateOn& estimate,
                            Context& context) {
  if (context.blocks().empty() || estimator.takes_blocks(context)) {
    return checked_estimate(estimate({}, context));
  }
  const dependent::Thinning thinning(context.blocks(), frame, most_thinned_sets);
  const auto on = [&](dependent::Thinning::Rows rows, Context& own) {
    try {
      return checked_estimate(estimate(std::vector<std::size_t>(rows.begin(), rows.end()), own));
    } catch (const Skipped& reason) {
      if (thinning.keeps_all()) throw;
      throw Skipped(std::string(reason.what()) + "; only " + std::to_string(rows.size()) +
                    " of the rows are far enough apart to pass for independent");
    }
  };
  const auto quietly = [&](dependent::Thinning::Rows rows, std::uint64_t seed) {
    Recorder ignored;
    Context part = context.part(ignored, Random(seed), context.threads());
    return on(rows, part);
  };
  std::vector<double> values;
  std::vector<double> lows;
  std::vector<double> highs;
  Estimate joined;
  for (const auto& set : thinning.sets()) {
    joined = values.empty() ? on(set, context) : quietly(set, context.random().bits());
    values.push_back(joined.value);
    lows.push_back(joined.low);
    highs.push_back(joined.high);
  }
  joined.value = thinning.mean(values);
  // A mean errs no more than its terms do, so their own intervals will do where rows were thinned.
  double below = (joined.value - thinning.mean(lows)) * thinning.widening();
  double above = (thinning.mean(highs) - joined.value) * thinning.widening();
  if (thinning.keeps_all() && joined.interval != Interval::none) {
    const std::uint64_t seed = context.random().bits();
    const double margin = thinning.jackknife(
        [&](dependent::Thinning::Rows rows) { return quietly(rows, seed).value; }, jackknife_folds,
        context.random(), 1);
    below = std::max(margin, below);
    above = std::max(margin, above);
  }
  joined.low = joined.value - below;
  joined.high = joined.value + above;
  joined.interval = Interval::sampling;
  joined.evidence = {.kind = Evidence::Kind::estimate, .confidence = joined.evidence.confidence};
  thinning.qualify(joined, context);
  return checked_estimate(joined);
}

void measure_in_blocks(const Measure& measure, const Cell& cell, Context& context) {
  if (context.blocks().empty() || measure.takes_blocks(context))
    return measure.measure(cell, context);
  Recorder reports;
  Context part = context.part(reports, context.random().fork(), context.threads());
  measure.measure(cell, part);
  context.warn(
      "this measure takes the rows for independent, which they are not: it is given no "
      "interval, and if it learns from some rows to score others it reads too high");
  for (const std::string& note : reports.notes) context.note(note);
  for (const std::string& warning : reports.warnings) context.warn(warning);
  for (const Curve& curve : reports.curves) context.curve(curve);
  for (const Metric& metric : reports.metrics) {
    context.metric({.name = metric.name,
                    .value = metric.value,
                    .unit = metric.unit,
                    .truth = metric.truth,
                    .evidence = {Evidence::Kind::estimate}});
  }
}

std::string undeclared_dependence(FrameView a, FrameView b, FrameView given) {
  if (!dependent::looks_dependent(b, given) || !dependent::looks_dependent(a, given)) return "";
  return "the rows do not look independent: on both sides, a row resembles the next. That shows "
         "information which is not there; set ‹serial› if they are in time order, or ‹group› if "
         "several are of one person or site";
}

void warn_of_release_unit(const LoadedSource& source, const Context& context) {
  if (source.independent()) return;
  if (source.unit() != Evidence::Unit::row) {
    context.warn(std::string("only a figure that says so is for a whole ") +
                 (source.window() ? "window" : "person") +
                 "; any other is what one released row tells, and a k of anonymity counts rows, "
                 "not people");
    return;
  }
  context.warn(
      std::string("leakage is what one released row tells of its own secret; the rows of ") +
      (source.serial() ? "a series" : "a group") +
      " together can tell much more, and a k of anonymity counts rows, not people" +
      (source.window() ? "" : R"(. Set "window" on the source to judge that many rows together)"));
}

}  // namespace leaklab::host
