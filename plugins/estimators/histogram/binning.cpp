#include "binning.hpp"

#include <algorithm>
#include <unordered_set>

#include "columns/order.hpp"

namespace leaklab::histogram {
namespace {

// `place_of` puts a run of equal values between 0 and 1, in order.
template <class Place>
columns::Groups binned(const columns::Sorted& order, std::size_t bins, Place place_of) {
  std::size_t distinct = 0;
  columns::for_each_run(order.values, [&](std::size_t, std::size_t) { ++distinct; });

  columns::Groups groups{std::vector<columns::Row>(order.rows.size()), 0};
  std::size_t previous = bins;
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    const double scaled = place_of(first, last) * static_cast<double>(bins);
    const std::size_t bin = std::min(static_cast<std::size_t>(scaled), bins - 1);
    if (bin != previous || distinct <= bins) ++groups.count;
    previous = bin;
    for (std::size_t i = first; i < last; ++i) {
      groups.of_row[order.rows[i]] = static_cast<columns::Row>(groups.count - 1);
    }
  });
  return groups;
}

}  // namespace

columns::Groups equal_mass_bins(columns::Values values, std::size_t bins) {
  const double half_row = 0.5 / static_cast<double>(values.size());
  return binned(columns::sorted(values), bins, [&](std::size_t first, std::size_t last) {
    return static_cast<double>(first + last) * half_row;
  });
}

columns::Groups equal_width_bins(columns::Values values, std::size_t bins) {
  const columns::Sorted order = columns::sorted(values);
  // Halves, because the whole range could overflow.
  const double low = order.values.front() / 2;
  const double range = order.values.back() / 2 - low;
  return binned(order, bins, [&](std::size_t first, std::size_t /*last*/) {
    return range > 0 ? (order.values[first] / 2 - low) / range : 0;
  });
}

std::size_t distinct_values(columns::Values values, std::size_t limit) {
  std::unordered_set<double> seen;
  for (std::size_t row = 0; row < values.size() && seen.size() < limit; ++row) {
    seen.insert(values[row]);
  }
  return seen.size();
}

}  // namespace leaklab::histogram
