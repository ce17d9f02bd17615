#include "estimate/estimate.hpp"

#include <leaklab/parallel.hpp>

#include <cmath>

#include "columns/transform.hpp"
#include "digest/digest.hpp"
#include "estimate/shuffle.hpp"
#include "evidence/evidence.hpp"
#include "stages/checks.hpp"
#include "stages/fit.hpp"

namespace leaklab::host {
namespace {

Estimate estimate_once(const std::string& name, const Settings& settings, FrameView a, FrameView b,
                       FrameView given, Context& context) {
  const auto estimator = create<Estimator>(name, settings, context);
  if (given.columns() == 0) return checked_estimate(estimator.estimate(a, b, context));
  return checked_estimate(conditional_estimate(estimator, a, b, given, context));
}

}  // namespace

Answer answer(const EstimateRequest& question, FrameView a, FrameView b, FrameView given,
              PluginHost& host, std::size_t threads, Monitor* monitor) {
  check_finite_information(a, b);
  const std::string key = std::to_string(question.seed);
  Recorder reports = monitor == nullptr ? Recorder{} : monitor->recorder();
  const Bench bench{host, reports, threads, monitor};
  Context context = bench.context(key);
  Answer found{{a.names(),
                estimate_once(question.estimator, question.settings, a, b, given, context), unknown,
                reports.warnings, reports.notes}};
  Estimate& estimate = found.estimate;
  // No set of rows holds more than the logarithm of their number.
  if (estimate.value > std::log(static_cast<double>(a.rows()))) {
    found.warnings.emplace_back(
        "this is more than so few rows can show by themselves: one side may be a function of the "
        "other, and the information then is infinite");
  }
  const Plugin& plugin = *host.find(Kind::estimator, question.estimator);
  const auto asked = confidence_setting(plugin, Value::table(question.settings));
  estimate.evidence = completed(estimate.evidence, estimate.interval, estimate.high, {"", true},
                                asked.value_or(usual_confidence));
  if (question.permutations > 0 || question.asks_many()) bench.advance();
  if (question.permutations == 0) return found;

  Settings quick = question.settings;
  const Parameter* interval = plugin.parameter("interval");
  if (interval != nullptr && interval->type == Value::Type::boolean) {
    quick.emplace_back("interval", false);
  }
  if (given.columns() > 0 && !comes_first(a, b)) std::swap(a, b);
  const Surrogates surrogates(a, given, seeded_stream(key + "|surrogates"));
  if (!surrogates.exact()) {
    found.warnings.emplace_back(
        "the p-value is approximate: it rests on a smooth fit to the given columns, and is too "
        "small if both sides follow them in a way that the fit misses");
  }
  // The first is the unshuffled table, under the same settings as the rest.
  std::vector<double> values(question.permutations + 1);
  parallel_for(values.size(), threads, [&](std::size_t i) {
    Recorder ignored{.parent = reports.parent};
    Context own =
        host.context(ignored, seeded_stream(i == 0 ? key : key + "|" + std::to_string(i)));
    const Frame shuffled = i == 0 ? side_by_side(a, {}) : surrogates.draw(own.random());
    values[i] = estimate_once(question.estimator, quick, shuffled, b, given, own).value;
    bench.advance();
  });
  constexpr double rounding = 1e-12;
  const auto as_large =
      std::ranges::count_if(values, [&](double value) { return value >= values[0] - rounding; });
  found.p_value = static_cast<double>(as_large) / static_cast<double>(values.size());
  found.shuffled = std::move(values);
  return found;
}

void adjust_p_values(std::span<Answer> answers) {
  constexpr double rounding = 1e-9;
  std::vector<std::pair<std::vector<double>, Answer*>> tests;
  for (Answer& one : answers) {
    // By the mean and spread of all values, the table's own included, so that none is singled out.
    if (!one.shuffled.empty()) tests.emplace_back(columns::standardised(one.shuffled), &one);
  }
  std::ranges::stable_sort(tests, {}, [](const auto& test) { return test.first[0]; });
  // From the weakest up, each meets the largest shuffled statistic of those no stronger than it.
  std::vector<double> largest;
  for (const auto& [scores, one] : tests) {
    largest.resize(scores.size(), -HUGE_VAL);
    std::ranges::transform(largest, scores, largest.begin(), std::ranges::max);
    const double own = scores[0];
    const auto as_large =
        std::ranges::count_if(largest, [&](double score) { return score >= own - rounding; });
    one->p_adjusted = static_cast<double>(as_large) / static_cast<double>(scores.size());
  }
  double so_far = 0;
  for (auto test = tests.rbegin(); test != tests.rend(); ++test) {
    test->second->p_adjusted = so_far = std::max(so_far, test->second->p_adjusted);
  }
}

}  // namespace leaklab::host
