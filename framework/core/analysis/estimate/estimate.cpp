#include "estimate/estimate.hpp"

#include <fmt/format.h>

#include <leaklab/parallel.hpp>

#include <cmath>

#include "columns/transform.hpp"
#include "dependent/likeness.hpp"
#include "digest/digest.hpp"
#include "estimate/shuffle.hpp"
#include "evidence/evidence.hpp"
#include "stages/checks.hpp"
#include "stages/dependent_rows.hpp"
#include "stages/fit.hpp"
#include "tally/counts.hpp"

namespace leaklab::host {
namespace {

// The columns of a question, and how its rows depend on each other.
struct Asked {
  FrameView a;
  FrameView b;
  FrameView given;
  dependent::Layout layout;
  Blocks blocks{};

  Frame all() const { return side_by_side(side_by_side(a, b), given); }
};

Estimate estimate_once(const std::string& name, const Settings& settings, FrameView a,
                       const Asked& asked, Context& context) {
  const auto estimator = create<Estimator>(name, settings, context);
  const auto on = [&](std::span<const std::size_t> rows, Context& own) {
    const auto part = [&](FrameView side) {
      return rows.empty() ? side_by_side(side, {}) : columns::table_of_rows(side, rows);
    };
    if (asked.given.columns() == 0) return estimator.estimate(part(a), part(asked.b), own);
    return conditional_estimate(estimator, part(a), part(asked.b), part(asked.given), own);
  };
  context.set_blocks(asked.blocks);
  return estimate_in_blocks(estimator, side_by_side(side_by_side(a, asked.b), asked.given), on,
                            context);
}

// Whether some given column names the groups, so that only what differs within them is asked about.
bool names_the_groups(FrameView given, const columns::Groups& groups) {
  for (std::size_t i = 0; groups.count > 1 && i < given.columns(); ++i) {
    if (given[i].type() == ColumnType::continuous) continue;
    const columns::Groups values = tally::distinct_rows(given.slice_columns(i, 1));
    if (values.count == groups.count && columns::crossed(values, groups).count == groups.count)
      return true;
  }
  return false;
}

void find_blocks(const EstimateRequest& question, Asked& asked, const Context& context) {
  dependent::Layout& layout = asked.layout;
  if (question.group.empty() && !question.in_time()) {
    const std::string warning = undeclared_dependence(asked.a, asked.b, asked.given);
    if (!warning.empty()) context.warn(warning);
  }
  layout.groups_given = names_the_groups(asked.given, layout.groups);
  if (layout.groups_given && !layout.serial()) layout = {};
  if (layout.independent()) return;
  // Where its history leaves a series nothing but news, each row is a witness of its own.
  if (question.history > 0) {
    asked.blocks = dependent::blocks_of(layout, dependent::unexplained(asked.b, asked.given));
  }
  if (asked.blocks.places != layout.times || asked.blocks.reach > 0 || asked.blocks.empty()) {
    asked.blocks = dependent::blocks_of(layout, asked.all());
  }
  const std::size_t count = asked.blocks.count;
  context.note(fmt::format("splits and errors are over {} {}", count,
                           count == layout.groups.count ? "groups" : "stretches of time"));
}

// The statistic of the unshuffled table, under the same settings as the rest, and then of each
// shuffle.
std::vector<double> shuffled_values(const EstimateRequest& question, Asked asked,
                                    const Bench& bench, std::vector<std::string>& warnings) {
  const std::string key = std::to_string(question.seed);
  Settings quick = question.settings;
  const Parameter* interval =
      bench.host.find(Kind::estimator, question.estimator)->parameter("interval");
  if (interval != nullptr && interval->type == Value::Type::boolean) {
    quick.emplace_back("interval", false);
  }
  if (question.history == 0 && asked.given.columns() > 0 && !comes_first(asked.a, asked.b)) {
    std::swap(asked.a, asked.b);
  }
  std::array<Frame, 3> traded;
  if (asked.layout.groups.count > 1) {
    const std::vector<std::size_t> rows = dependent::rows_to_trade(asked.layout);
    traded = {take_rows(asked.a, rows), take_rows(asked.b, rows), take_rows(asked.given, rows)};
    asked = {traded[0], traded[1], traded[2], asked.layout.of_rows(rows),
             asked.blocks.of_rows(rows)};
  }
  const Surrogates surrogates(asked.a, asked.given, seeded_stream(key + "|surrogates"),
                              asked.layout);
  if (!surrogates.exact()) {
    warnings.emplace_back(
        "the p-value is approximate: it rests on a fit to the given columns, and is too "
        "small if both sides follow them in a way that the fit misses");
  }
  std::vector<double> values(question.permutations + 1);
  parallel_for(values.size(), bench.threads, [&](std::size_t i) {
    Recorder ignored{.parent = bench.recorder.parent};
    Context own =
        bench.host.context(ignored, seeded_stream(i == 0 ? key : key + "|" + std::to_string(i)));
    const Frame shuffled = i == 0 ? side_by_side(asked.a, {}) : surrogates.draw(own.random());
    values[i] = estimate_once(question.estimator, quick, shuffled, asked, own).value;
    bench.advance();
  });
  return values;
}

}  // namespace

Answer answer(const EstimateRequest& question, FrameView a, FrameView b, FrameView given,
              PluginHost& host, std::size_t threads, Monitor* monitor, dependent::Layout layout) {
  check_finite_information(a, b);
  Recorder reports = monitor == nullptr ? Recorder{} : monitor->recorder();
  const Bench bench{host, reports, threads, monitor};
  Context context = bench.context(std::to_string(question.seed));
  Asked asked{a, b, given, std::move(layout)};
  find_blocks(question, asked, context);
  Answer found{{a.names(), estimate_once(question.estimator, question.settings, a, asked, context),
                unknown, reports.warnings, reports.notes}};
  Estimate& estimate = found.estimate;
  // No set of rows holds more than the logarithm of their number.
  if (estimate.value > std::log(static_cast<double>(a.rows()))) {
    found.warnings.emplace_back(
        "this is more than so few rows can show by themselves: one side may be a function of the "
        "other, and the information then is infinite");
  }
  const Plugin& plugin = *host.find(Kind::estimator, question.estimator);
  const auto confidence = confidence_setting(plugin, Value::table(question.settings));
  estimate.evidence = completed(estimate.evidence, estimate.interval, estimate.high, {"", true},
                                confidence.value_or(usual_confidence));
  if (question.permutations > 0 || question.asks_many()) bench.advance();
  if (question.permutations == 0) return found;

  found.shuffled = shuffled_values(question, std::move(asked), bench, found.warnings);
  constexpr double rounding = 1e-12;
  const auto as_large = std::ranges::count_if(
      found.shuffled, [&](double value) { return value >= found.shuffled[0] - rounding; });
  found.p_value = static_cast<double>(as_large) / static_cast<double>(found.shuffled.size());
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
