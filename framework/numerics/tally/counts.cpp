#include "tally/counts.hpp"

#include <cmath>
#include <limits>

#include "columns/order.hpp"

namespace leaklab::tally {
namespace {

using columns::Groups;

Groups distinct_values(const ColumnView& column) {
  if (column.categorical()) return columns::groups_of_codes(column.values());
  const columns::Sorted order = columns::sorted(column.values());
  Groups groups{std::vector<columns::Row>(order.rows.size()), 0};
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      groups.of_row[order.rows[i]] = static_cast<columns::Row>(groups.count);
    }
    ++groups.count;
  });
  return groups;
}

}  // namespace

Groups distinct_rows(FrameView frame) {
  Groups groups = columns::one_group(frame.rows());
  for (const ColumnView column : frame) {
    if (groups.count == frame.rows()) break;
    groups = columns::crossed(groups, distinct_values(column));
  }
  return groups;
}

std::vector<std::size_t> first_rows(const Groups& groups) {
  std::vector<std::size_t> first(groups.count);
  for (std::size_t row = groups.of_row.size(); row-- > 0;) first[groups.of_row[row]] = row;
  return first;
}

std::vector<double> shares(const Groups& groups, std::span<const double> weights) {
  std::vector<double> result(groups.count);
  for (std::size_t row = 0; row < groups.of_row.size(); ++row) {
    result[groups.of_row[row]] += weights.empty() ? 1 : weights[row];
  }
  if (weights.empty()) {
    for (double& share : result) share /= static_cast<double>(groups.of_row.size());
  }
  return result;
}

double entropy_term(double probability) {
  return probability > 0 ? -probability * std::log(probability) : 0;
}

double entropy(std::span<const double> probabilities) {
  double sum = 0;
  for (const double probability : probabilities) sum += entropy_term(probability);
  return sum;
}

double information(const Groups& first, const Groups& second, std::span<const double> weights) {
  return std::max(0.0, entropy(shares(first, weights)) + entropy(shares(second, weights)) -
                           entropy(shares(columns::crossed(first, second), weights)));
}

bool all_categorical(FrameView frame) {
  for (const ColumnView column : frame) {
    if (!column.categorical()) return false;
  }
  return true;
}

double possible_rows(FrameView frame) {
  if (!all_categorical(frame)) return std::numeric_limits<double>::infinity();
  double count = 1;
  for (const ColumnView column : frame) count *= static_cast<double>(column.level_count());
  return count;
}

}  // namespace leaklab::tally
