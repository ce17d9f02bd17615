#include "estimate/estimate.hpp"

#include <leaklab/parallel.hpp>

#include <cmath>

#include "digest/digest.hpp"
#include "evidence/evidence.hpp"
#include "stages/checks.hpp"
#include "stages/fit.hpp"

namespace leaklab::host {
namespace {

// I(A;B | C) = I(A,C;B) - I(C;B). The interval treats the two errors as independent; they are in
// fact alike, so it errs on the wide side.
Estimate by_subtraction(const Estimator& estimator, FrameView a, FrameView b, FrameView given,
                        Context& context) {
  const Estimate with = checked_estimate(estimator.estimate(side_by_side(a, given), b, context));
  const Estimate without = checked_estimate(estimator.estimate(given, b, context));
  context.note("the difference of two estimates, with and without A");
  const double value = with.value - without.value;
  return {value,
          value - std::hypot(with.value - with.low, without.high - without.value),
          value + std::hypot(with.high - with.value, without.value - without.low),
          Interval::sampling,
          Side::none,
          {.kind = Evidence::Kind::estimate, .confidence = with.evidence.confidence}};
}

Estimate estimate_once(const std::string& name, const Settings& settings, FrameView a, FrameView b,
                       FrameView given, Context& context) {
  const auto estimator = create<Estimator>(name, settings, context);
  if (given.columns() == 0) return checked_estimate(estimator.estimate(a, b, context));
  return checked_estimate(estimator.has(LEAKLAB_ABILITY_CONDITIONAL)
                              ? estimator.estimate_given(a, b, given, context)
                              : by_subtraction(estimator, a, b, given, context));
}

}  // namespace

Answer answer(const EstimateRequest& question, FrameView a, FrameView b, FrameView given,
              PluginHost& host, std::size_t threads, Monitor* monitor) {
  check_finite_information(a, b);
  const std::string key = std::to_string(question.seed);
  Recorder reports = monitor == nullptr ? Recorder{} : monitor->recorder();
  const Bench bench{host, reports, threads, monitor};
  Context context = bench.context(key);
  Answer found{a.names(),
               estimate_once(question.estimator, question.settings, a, b, given, context), unknown,
               reports.warnings, reports.notes};
  Estimate& estimate = found.estimate;
  const Plugin& plugin = *host.find(Kind::estimator, question.estimator);
  const auto asked = confidence_setting(plugin, Value::table(question.settings));
  estimate.evidence = completed(estimate.evidence, estimate.interval, estimate.high, {"", true},
                                asked.value_or(usual_confidence));
  if (question.permutations > 0 || question.each) bench.advance();
  if (question.permutations == 0) return found;

  Settings quick = question.settings;
  const Parameter* interval = plugin.parameter("interval");
  if (interval != nullptr && interval->type == Value::Type::boolean) {
    quick.emplace_back("interval", false);
  }
  const Shuffler shuffler(given, a.rows());
  if (!shuffler.exact()) {
    found.warnings.emplace_back(
        "the p-value is approximate: rows are shuffled among those with close, not equal, values "
        "of the given columns");
  }
  // The first is the unshuffled table, under the same settings as the rest.
  std::vector<double> values(question.permutations + 1);
  parallel_for(values.size(), threads, [&](std::size_t i) {
    Recorder ignored{.parent = reports.parent};
    Context own =
        host.context(ignored, seeded_stream(i == 0 ? key : key + "|" + std::to_string(i)));
    const Frame shuffled = i == 0 ? side_by_side(a, {}) : take_rows(a, shuffler.draw(own.random()));
    values[i] = estimate_once(question.estimator, quick, shuffled, b, given, own).value;
    bench.advance();
  });
  constexpr double rounding = 1e-12;
  const auto as_large =
      std::ranges::count_if(values, [&](double value) { return value >= values[0] - rounding; });
  found.p_value = static_cast<double>(as_large) / static_cast<double>(values.size());
  return found;
}

}  // namespace leaklab::host
