#include "stages/search.hpp"

#include <algorithm>
#include <cmath>

namespace leaklab::host {
namespace {

constexpr double reach = 24;           // the line's ends: factors of about 10^10 either way
constexpr double no_real_limit = 2e9;  // the range of an int says nothing about the scale
constexpr double cost_tolerance = 0.004;
constexpr double position_tolerance = 0.002;
constexpr int most_refinements = 24;

}  // namespace

Search::Search(Parameter range, double start, std::function<double(double)> cost)
    : range_(std::move(range)), cost_(std::move(cost)), start_(position_of(start)) {
  if (!(std::abs(start_) < reach)) start_ = 0;
}

double Search::value_at(double position) const {
  const double low = range_.minimum;
  const double high = range_.maximum;
  double value = std::sinh(position);
  if (low > -no_real_limit) value = low + std::exp(position);
  if (high < no_real_limit) {
    value = low > -no_real_limit ? low + ((high - low) / (1 + std::exp(-position)))
                                 : high - std::exp(-position);
  }
  if (range_.type != Value::Type::integer) return value;
  return std::clamp(std::round(value), range_.has(LEAKLAB_PARAMETER_ABOVE_MINIMUM) ? low + 1 : low,
                    range_.has(LEAKLAB_PARAMETER_BELOW_MAXIMUM) ? high - 1 : high);
}

double Search::position_of(double value) const {
  const bool has_low = range_.minimum > -no_real_limit;
  const bool has_high = range_.maximum < no_real_limit;
  if (!has_low && !has_high) return std::asinh(value);
  return (has_low ? std::log(value - range_.minimum) : 0) -
         (has_high ? std::log(range_.maximum - value) : 0);
}

void Search::evaluate(double position) {
  const double value = value_at(position);
  if (!cost_by_value_.contains(value)) {
    const double cost = cost_(value);
    cost_by_value_[value] = cost;
  }
  cost_by_position_[position] = cost_by_value_[value];
}

// Takes a longer step outwards, on the side that promises the wanted cost. False when that is
// spent.
bool Search::widen(bool want_higher) {
  const auto [left, left_cost] = *cost_by_position_.begin();
  const auto [right, right_cost] = *cost_by_position_.rbegin();
  const bool flat = left_cost == right_cost ||
                    std::abs(right_cost - left_cost) < 0.02 * std::min(left_cost, right_cost);
  bool rightwards =
      flat ? right - start_ <= start_ - left : (right_cost > left_cost) == want_higher;
  if (rightwards ? right >= reach : left <= -reach) {
    if ((want_higher && !flat) || (right >= reach && left <= -reach)) return false;
    rightwards = !rightwards;
  }
  evaluate(rightwards ? std::min(reach, right + std::max(1.0, right - start_))
                      : std::max(-reach, left - std::max(1.0, start_ - left)));
  return true;
}

// Neighbouring positions, one within the target and one beyond it.
std::optional<std::pair<double, double>> Search::crossing(double target) const {
  std::optional<std::pair<double, double>> best;
  for (auto next = std::next(cost_by_position_.begin()); next != cost_by_position_.end(); ++next) {
    auto within = std::prev(next);
    auto beyond = next;
    if (within->second > target) std::swap(within, beyond);
    if (within->second > target || beyond->second <= target) continue;
    if (!best || within->second > cost_by_position_.at(best->first)) {
      best = {within->first, beyond->first};
    }
  }
  return best;
}

std::optional<double> Search::solve(double target) {
  if (cost_by_position_.empty()) evaluate(start_);
  auto ends = crossing(target);
  for (; !ends; ends = crossing(target)) {
    const auto first = *cost_by_position_.begin();
    const auto last = *cost_by_position_.rbegin();
    const bool all_within = first.second <= target;
    if (widen(all_within)) continue;
    if (!all_within) return std::nullopt;
    return value_at(first.second > last.second ? first.first : last.first);
  }
  auto [within, beyond] = *ends;
  for (int step = 1; step <= most_refinements; ++step) {
    const double low = cost_by_position_.at(within);
    const double high = cost_by_position_.at(beyond);
    if (low >= target * (1 - cost_tolerance) || std::abs(beyond - within) < position_tolerance)
      break;
    // Leakage is close to a power of the noise, so interpolate its logarithm; halving now and then
    // keeps a jump from stalling the search.
    double share = std::log(target * (1 - (cost_tolerance / 2)) / low) / std::log(high / low);
    const bool inside = share > 0 && share < 1;  // false for NaN too
    if (!inside || step % 4 == 0) share = 0.5;
    const double position = within + (share * (beyond - within));
    evaluate(position);
    (cost_by_position_.at(position) <= target ? within : beyond) = position;
  }
  return value_at(within);
}

double Search::least_cost() const {
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [position, cost] : cost_by_position_) least = std::min(least, cost);
  return least;
}

}  // namespace leaklab::host
