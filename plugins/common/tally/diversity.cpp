#include "tally/diversity.hpp"

#include <numeric>

#include "columns/order.hpp"
#include "tally/counts.hpp"

namespace leaklab::tally {

using columns::Row;

Secrets::Secrets(FrameView secret)
    : ordered_(secret.columns() == 1 && !secret[0].categorical()),
      values_(distinct_rows(secret)),
      shares_(shares(values_)),
      cumulative_(shares_.size()),
      areas_(shares_.size() + 1) {
  std::partial_sum(shares_.begin(), shares_.end(), cumulative_.begin());
  std::partial_sum(cumulative_.begin(), cumulative_.end(), areas_.begin() + 1);
}

Diversity Secrets::within(std::span<const Row> rows) const {
  std::vector<Row> sorted = columns::gather<Row>(values_.of_row, rows);
  std::ranges::sort(sorted);
  Diversity diversity;
  columns::for_each_run(sorted, [&](std::size_t, std::size_t) { ++diversity.distinct; });
  if (values_.count > 1) {
    diversity.distance = ordered_ ? ordered_distance(sorted) : total_variation(sorted);
  }
  return diversity;
}

double Secrets::total_variation(const std::vector<Row>& sorted) const {
  double excess = 0;
  columns::for_each_run(sorted, [&](std::size_t first, std::size_t last) {
    const double share = static_cast<double>(last - first) / static_cast<double>(sorted.size());
    excess += std::max(0.0, share - shares_[sorted[first]]);
  });
  return excess;
}

// The area between the two distribution functions, step by step of the group's.
double Secrets::ordered_distance(const std::vector<Row>& sorted) const {
  double area = areas_[sorted.front()];
  columns::for_each_run(sorted, [&](std::size_t first, std::size_t last) {
    const double height = static_cast<double>(last) / static_cast<double>(sorted.size());
    const std::size_t from = sorted[first];
    const std::size_t to = last < sorted.size() ? sorted[last] : values_.count;
    const auto reached = std::ranges::lower_bound(cumulative_, height) - cumulative_.begin();
    const std::size_t cross = std::clamp(static_cast<std::size_t>(reached), from, to);
    area += height * static_cast<double>(cross - from) - (areas_[cross] - areas_[from]);
    area += (areas_[to] - areas_[cross]) - height * static_cast<double>(to - cross);
  });
  return std::max(0.0, area) / static_cast<double>(values_.count - 1);
}

}  // namespace leaklab::tally
