#include "stages/checks.hpp"

#include <algorithm>
#include <cmath>

namespace leaklab::host {
namespace {

// The number of distinct values if the first rows of both columns are in the same or in opposite
// order, ties alike; otherwise 0.
std::size_t distinct_if_monotone(const ColumnView& left, const ColumnView& right,
                                 std::size_t rows) {
  std::vector<std::pair<double, double>> pairs(rows);
  for (std::size_t i = 0; i < rows; ++i) pairs[i] = {left[i], right[i]};
  std::ranges::sort(pairs);
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < rows; ++i) {
    const bool tied = pairs[i].first == pairs[i - 1].first;
    if (tied != (pairs[i].second == pairs[i - 1].second)) return 0;
    if (!tied) ++(pairs[i].second > pairs[i - 1].second ? rises : falls);
    if (rises > 0 && falls > 0) return 0;
  }
  return rises + falls + 1;
}

bool is_continuous_copy(const ColumnView& left, const ColumnView& right) {
  // So many distinct values fall into one order by chance once in 10^8 times.
  constexpr std::size_t least_distinct = 12;
  constexpr std::size_t first_look = 16;
  const std::size_t rows = left.values().size();
  if (left.categorical() || right.categorical() || rows < least_distinct) return false;
  if (distinct_if_monotone(left, right, std::min(rows, first_look)) == 0) return false;
  // A column that repeats its values is discrete, and has finite information about itself.
  const std::size_t distinct = distinct_if_monotone(left, right, rows);
  return distinct >= least_distinct && 4 * distinct > rows;
}

}  // namespace

void check_frame(FrameView frame, std::size_t rows, const std::string& what) {
  if (frame.columns() == 0) throw std::runtime_error(what + " has no columns");
  if (frame.rows() != rows) {
    throw std::runtime_error(what + " has " + std::to_string(frame.rows()) + " rows, not " +
                             std::to_string(rows));
  }
  for (const ColumnView column : frame) {
    const auto levels = static_cast<double>(column.level_count());
    const auto valid = [&](double value) {
      if (!column.categorical()) return std::isfinite(value);
      return value >= 0 && value < levels && value == std::trunc(value);
    };
    if (std::ranges::all_of(column.values(), valid)) continue;
    throw std::runtime_error("column \"" + column.name() + "\" of " + what + " holds " +
                             (column.categorical() ? "a code of no category" : "NaN or infinity"));
  }
}

Frame checked_release(const Mechanism& mechanism, FrameView data, Context& context) {
  Frame release = mechanism.apply(data, context);
  check_frame(release, data.rows(), "the mechanism's release");
  return release;
}

void check_finite_information(FrameView a, FrameView b) {
  for (const ColumnView left : a) {
    for (const ColumnView right : b) {
      if (!is_continuous_copy(left, right)) continue;
      throw Skipped("the information is infinite, or too large to estimate from these rows: \"" +
                    right.name() + "\" gives the continuous column \"" + left.name() +
                    "\" exactly");
    }
  }
}

Estimate checked_estimate(Estimate estimate) {
  if (!std::isfinite(estimate.value)) throw std::runtime_error("the estimate is not finite");
  const bool stated =
      estimate.interval == Interval::sampling || estimate.interval == Interval::bound;
  if (!stated || std::isnan(estimate.low) || std::isnan(estimate.high)) {
    estimate.low = estimate.high = unknown;
    estimate.interval = Interval::none;
  }
  if (estimate.low > estimate.high) throw std::runtime_error("the interval ends before it starts");
  return estimate;
}

}  // namespace leaklab::host
