#include "tally/diversity.hpp"

#include <numeric>

#include "columns/gaps.hpp"
#include "columns/order.hpp"
#include "tally/counts.hpp"

namespace leaklab::tally {

using columns::Row;

Secrets::Secrets(FrameView secret) : whole_(secret, true) {
  const std::size_t count = columns::without_marks(secret).columns();
  for (std::size_t i = 0; count > 1 && whole_.has_gaps() && i < count; ++i) {
    by_column_.emplace_back(columns::with_its_mark(secret, i), false);
  }
}

Diversity Secrets::within(std::span<const Row> rows) const {
  Diversity diversity = whole_.within(rows);
  for (const Law& law : by_column_) {
    diversity.distance = std::max(diversity.distance, law.within(rows).distance);
  }
  return diversity;
}

Secrets::Law::Law(FrameView secret, bool may_be_ordered)
    : gaps_(columns::gap_rows(secret)),
      values_(distinct_rows(columns::without_marks(secret))),
      cumulative_(values_.count),
      areas_(values_.count + 1) {
  ordered_ =
      may_be_ordered && columns::without_marks(secret).columns() == 1 && !secret[0].categorical();
  std::vector<double> known(gaps_.size());
  std::transform(gaps_.begin(), gaps_.end(), known.begin(), std::logical_not());
  const double known_count = std::accumulate(known.begin(), known.end(), 0.0);
  has_gaps_ = known_count < static_cast<double>(known.size());
  shares_ = shares(values_, known);
  for (double& share : shares_) share /= std::max(known_count, 1.0);
  std::partial_sum(shares_.begin(), shares_.end(), cumulative_.begin());
  std::partial_sum(cumulative_.begin(), cumulative_.end(), areas_.begin() + 1);
}

Diversity Secrets::Law::within(std::span<const Row> rows) const {
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const Row row : rows) {
    if (!gaps_[row]) sorted.push_back(values_.of_row[row]);
  }
  std::ranges::sort(sorted);
  Diversity diversity;
  columns::for_each_run(sorted, [&](std::size_t, std::size_t) { ++diversity.distinct; });
  if (values_.count > 1 && !sorted.empty()) {
    diversity.distance = ordered_ ? ordered_distance(sorted) : total_variation(sorted);
  }
  return diversity;
}

double Secrets::Law::total_variation(const std::vector<Row>& sorted) const {
  double excess = 0;
  columns::for_each_run(sorted, [&](std::size_t first, std::size_t last) {
    const double share = static_cast<double>(last - first) / static_cast<double>(sorted.size());
    excess += std::max(0.0, share - shares_[sorted[first]]);
  });
  return excess;
}

// The area between the two distribution functions, step by step of the group's.
double Secrets::Law::ordered_distance(const std::vector<Row>& sorted) const {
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

std::vector<Crowd> crowds_of(FrameView secret, FrameView release) {
  const columns::Groups groups = distinct_rows(release);
  const columns::Members members(groups);
  const Secrets secrets(secret);
  std::vector<Crowd> crowds(groups.count);
  for (std::size_t i = 0; i < crowds.size(); ++i) {
    crowds[i] = {members[i].size(), secrets.within(members[i])};
  }
  return crowds;
}

Crowd worst_of(std::span<const Crowd> crowds) {
  Crowd worst = crowds.front();
  for (const Crowd& crowd : crowds) {
    worst.rows = std::min(worst.rows, crowd.rows);
    worst.secrets.distinct = std::min(worst.secrets.distinct, crowd.secrets.distinct);
    worst.secrets.distance = std::max(worst.secrets.distance, crowd.secrets.distance);
  }
  return worst;
}

Metric counted_metric(std::string name, double value) {
  return {.name = std::move(name),
          .value = value,
          .evidence = {.kind = Evidence::Kind::exact, .law = Evidence::Law::table}};
}

std::vector<Metric> anonymity_metrics(const Crowd& worst) {
  return {counted_metric("k", static_cast<double>(worst.rows)),
          counted_metric("l", static_cast<double>(worst.secrets.distinct)),
          counted_metric("t", worst.secrets.distance)};
}

}  // namespace leaklab::tally
