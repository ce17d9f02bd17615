#include "stages/checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "columns/well_formed.hpp"
#include "tally/counts.hpp"

namespace leaklab::host {
namespace {

// Each row's rank among the distinct values of the first rows, counted from the end that makes the
// first change a rise. Two columns are monotone functions of each other just if these are equal.
using Order = std::vector<std::uint32_t>;

Order order_of(const ColumnView& column, std::size_t rows) {
  const FrameView alone({column.values().size(), 1, &column.raw()});
  Order order = tally::distinct_rows(alone.head(rows)).of_row;
  const auto change = std::ranges::adjacent_find(order, std::not_equal_to{});
  if (change == order.end() || change[0] < change[1]) return order;
  const std::uint32_t highest = std::ranges::max(order);
  for (std::uint32_t& rank : order) rank = highest - rank;
  return order;
}

// A column that repeats its values is discrete, and has finite information about itself.
bool is_continuous(const Order& order) {
  // So many distinct values fall into one order by chance once in 10^8 times.
  constexpr std::size_t least_distinct = 12;
  const std::size_t distinct = order.empty() ? 0 : std::size_t{std::ranges::max(order)} + 1;
  return distinct >= least_distinct && 4 * distinct > order.size();
}

// The numeric columns of `frame` whose first rows are in the order of some column of `other`.
std::vector<ColumnView> starting_alike(FrameView frame, FrameView other) {
  constexpr std::size_t first_look = 16;
  std::set<Order> starts;
  for (const ColumnView column : other) {
    if (!column.categorical()) starts.insert(order_of(column, first_look));
  }
  std::vector<ColumnView> alike;
  for (const ColumnView column : frame) {
    if (!column.categorical() && starts.contains(order_of(column, first_look))) {
      alike.push_back(column);
    }
  }
  return alike;
}

}  // namespace

void check_frame(FrameView frame, std::size_t rows, const std::string& what) {
  if (frame.columns() == 0) throw std::runtime_error(what + " has no columns");
  if (frame.rows() != rows) {
    throw std::runtime_error(what + " has " + std::to_string(frame.rows()) + " rows, not " +
                             std::to_string(rows));
  }
  if (const auto column = columns::invalid_column(frame)) {
    throw std::runtime_error("column \"" + column->name() + "\" of " + what + " holds " +
                             (column->categorical() ? "a code of no category" : "NaN or infinity"));
  }
}

Frame checked_release(const Mechanism& mechanism, FrameView data, Context& context) {
  Frame release = mechanism.apply(data, context);
  check_frame(release, data.rows(), "the mechanism's release");
  return release;
}

void check_finite_information(FrameView a, FrameView b) {
  std::map<Order, std::string> name_in_b;
  for (const ColumnView right : starting_alike(b, a)) {
    Order order = order_of(right, b.rows());
    if (is_continuous(order)) name_in_b.try_emplace(std::move(order), right.name());
  }
  if (name_in_b.empty()) return;
  for (const ColumnView left : starting_alike(a, b)) {
    const auto copy = name_in_b.find(order_of(left, a.rows()));
    if (copy == name_in_b.end()) continue;
    throw Skipped("the information is infinite, or too large to estimate from these rows: \"" +
                  copy->second + "\" gives the continuous column \"" + left.name() + "\" exactly");
  }
}

Estimate checked_estimate(Estimate estimate) {
  if (!std::isfinite(estimate.value)) throw std::runtime_error("the estimate is not finite");
  const bool stated =
      estimate.interval == Interval::sampling || estimate.interval == Interval::bound;
  if (!stated || std::isnan(estimate.low) || std::isnan(estimate.high)) {
    estimate.low = estimate.high = unknown;
    estimate.interval = Interval::none;
    estimate.room_for_bias = 0;
  }
  if (estimate.low > estimate.high) throw std::runtime_error("the interval ends before it starts");
  return estimate;
}

}  // namespace leaklab::host
