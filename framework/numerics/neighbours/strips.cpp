#include "neighbours/strips.hpp"

#include <cmath>
#include <limits>

namespace leaklab::neighbours {

Strips::Strips(const columns::Sorted& x, const columns::Sorted& y, const columns::Views& further,
               std::size_t k)
    : k_(k) {
  const std::size_t size = x.values.size();
  layout_.sorted_x = x.values;
  // Among evenly spread points, so many lie within one neighbourhood's range of x.
  const double across =
      static_cast<double>(size) * std::pow(static_cast<double>(k + 1) / static_cast<double>(size),
                                           1 / static_cast<double>(2 + further.size()));
  const auto width = std::max(static_cast<Row>(0.75 * across), Row{1});
  layout_.width = width;
  layout_.strips = (size + layout_.width - 1) / layout_.width;
  layout_.x.resize(size + 2 * layout_.strips);
  layout_.y.resize(layout_.x.size());
  rows_.resize(layout_.x.size());

  for (Row rank = 0; rank < size; ++rank) rows_[x.rows[rank]] = rank;
  const std::vector<Row> ranks_in_x = columns::gather<Row>(rows_, y.rows);
  std::vector<std::size_t> next(layout_.strips);
  for (std::size_t strip = 0; strip < layout_.strips; ++strip) {
    next[strip] = layout_.begin(strip);
    layout_.y[layout_.begin(strip) - 1] = -std::numeric_limits<double>::infinity();
    layout_.y[layout_.end(strip)] = std::numeric_limits<double>::infinity();
  }
  // A point holds its rank in x at first. That lets each strip fetch its x from one short range.
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t position = next[ranks_in_x[i] / width]++;
    layout_.y[position] = y.values[i];
    rows_[position] = ranks_in_x[i];
  }
  for (std::size_t strip = 0; strip < layout_.strips; ++strip) {
    for (std::size_t i = layout_.begin(strip); i < next[strip]; ++i) {
      layout_.x[i] = x.values[rows_[i]];
      rows_[i] = x.rows[rows_[i]];
    }
  }
  for (const columns::Values values : further)
    layout_.further.push_back(columns::gather(values, rows_));
}

template <class Result, class Scan>
std::optional<std::vector<Result>> Strips::scan_all(const Workers& workers, Scan scan) const {
  const std::size_t size = layout_.sorted_x.size();
  const std::size_t trials = std::clamp<std::size_t>(size / 128, 1, 64);
  std::size_t steps = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const std::size_t rank = (2 * trial + 1) * size / (2 * trials);
    Result ignored{};
    steps += scan(layout_.begin(rank / layout_.width) + rank % layout_.width, {&ignored, 1});
  }
  if (steps > trials * (300 + 5 * k_)) return std::nullopt;

  std::vector<Result> results(size);
  workers.for_chunks(layout_.strips, 16, [&](std::size_t first, std::size_t last) {
    std::vector<Result> found;
    for (std::size_t strip = first; strip < last; ++strip) {
      const std::size_t start = layout_.begin(strip);
      found.resize(layout_.end(strip) - start);
      scan(start, found);
      for (std::size_t i = 0; i < found.size(); ++i) results[rows_[start + i]] = found[i];
    }
  });
  return results;
}

std::optional<std::vector<double>> Strips::kth_distances(const Workers& workers) const {
  // Each step costs k operations, which a tree avoids.
  constexpr std::size_t largest_k = 50;
  if (k_ > largest_k) return std::nullopt;
  return scan_all<double>(workers, [&](std::size_t first, std::span<double> out) {
    return scan_for_kth(layout_, first, k_, out);
  });
}

std::optional<std::vector<Count>> Strips::count(columns::Values radii,
                                                const Workers& workers) const {
  return scan_all<Count>(workers, [&](std::size_t first, std::span<Count> out) {
    const auto own_radii = columns::gather(radii, std::span(rows_).subspan(first, out.size()));
    return scan_for_counts(layout_, first, own_radii, out);
  });
}

}  // namespace leaklab::neighbours
