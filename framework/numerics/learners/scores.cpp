#include "learners/scores.hpp"

#include <array>
#include <set>

#include "tally/blocks.hpp"
#include "tally/means.hpp"

namespace leaklab::learners {
namespace {

// For each of `values`, the share of `others` below it, ties counting half.
std::vector<double> placements(std::vector<double> values, const std::vector<double>& others) {
  for (double& value : values) {
    const auto [first, last] = std::equal_range(others.begin(), others.end(), value);
    value = static_cast<double>((first - others.begin()) + (last - others.begin())) /
            static_cast<double>(2 * others.size());
  }
  return values;
}

// From what each row adds to the area (Obuchowski 1997).
double margin_of_area(std::span<const double> scores, std::span<const double> truth,
                      const std::array<std::vector<double>, 2>& by_class, double area,
                      const Blocks& blocks) {
  const std::vector<double> all(scores.begin(), scores.end());
  const std::array below{placements(all, by_class[0]), placements(all, by_class[1])};
  std::vector<double> influence(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t own = by_class.at(static_cast<std::size_t>(truth[i])).size();
    influence[i] = ((truth[i] == 1 ? below[0][i] : 1 - below[1][i]) - area) *
                   static_cast<double>(all.size()) / static_cast<double>(own);
  }
  return tally::mean_error(influence, blocks).margin();
}

// 1 - squared error / variance.
Metric r_squared(std::string name, std::span<const double> squared, const Result& result) {
  const std::vector<double>& truth = result.truth;
  const double centre = tally::mean(truth);
  std::vector<double> deviations;
  deviations.reserve(truth.size());
  for (const double value : truth) deviations.push_back((value - centre) * (value - centre));
  if (tally::mean(squared) == 0) return {.name = std::move(name), .value = 1};
  const Metric left = log_ratio(std::move(name), squared, deviations, result.blocks);
  return {left.name,    -std::expm1(left.value), "", -std::expm1(left.high), -std::expm1(left.low),
          left.interval};
}

}  // namespace

Metric log_ratio(std::string name, std::span<const double> top, std::span<const double> bottom,
                 const Blocks& blocks) {
  const double above = tally::mean(top);
  const double below = tally::mean(bottom);
  if (above == 0 || below == 0) return {.name = std::move(name)};
  const double ratio = std::log(above / below);
  std::vector<double> influence(top.size());
  for (std::size_t i = 0; i < top.size(); ++i) {
    influence[i] = ratio + top[i] / above - bottom[i] / below;
  }
  return tally::mean_metric(std::move(name), influence, "nats", blocks);
}

Metric area_under_curve(std::span<const double> scores, std::span<const double> truth,
                        const Blocks& blocks) {
  std::array<std::vector<double>, 2> by_class;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    by_class.at(static_cast<std::size_t>(truth[i])).push_back(scores[i]);
  }
  if (by_class[0].empty() || by_class[1].empty()) return {.name = "auc"};
  for (auto& part : by_class) std::ranges::sort(part);
  const auto positives = placements(by_class[1], by_class[0]);
  const auto negatives = placements(by_class[0], by_class[1]);
  const double area = tally::mean(positives);
  const double margin =
      !blocks.empty()
          ? margin_of_area(scores, truth, by_class, area, blocks)
          : tally::z95 *
                std::sqrt(tally::variance(positives) / static_cast<double>(positives.size()) +
                          tally::variance(negatives) / static_cast<double>(negatives.size()));
  return {"auc",
          area,
          "",
          std::max(0.0, area - margin),
          std::min(1.0, area + margin),
          Interval::sampling};
}

std::vector<Metric> basic_scores(const Result& result) {
  if (result.classes > 0) {
    return {
        tally::share_metric("accuracy", result.best.correct, tally::z95, result.blocks),
        tally::share_metric("baseline_accuracy", result.blind.correct, tally::z95, result.blocks)};
  }
  return {r_squared("r2", result.best.squared, result),
          r_squared("baseline_r2", result.blind.squared, result)};
}

void report(std::vector<Result> results, std::vector<Metric> (*metrics_of)(const Result&),
            const Context& context) {
  std::ranges::stable_sort(results, std::greater{}, &Result::validation_gain);
  std::set<std::string> named;
  std::string winners;
  for (const Result& result : results) {
    winners += (winners.empty() ? "" : ", ") + result.winner + " for " + result.name;
    for (Metric& metric : metrics_of(result)) {
      if (std::isnan(metric.value)) {
        context.note("the test rows of " + result.name + " do not define " + metric.name);
        continue;
      }
      if (named.insert(metric.name).second) context.metric(metric);
      metric.name += "." + result.name;
      if (results.size() > 1) context.metric(metric);
    }
  }
  context.note("best guess: " + winners);
}

}  // namespace leaklab::learners
