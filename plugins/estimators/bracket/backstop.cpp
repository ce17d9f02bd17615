#include "backstop.hpp"

#include <numbers>

namespace leaklab::bracket {
namespace {

constexpr std::size_t probed_rows = 1024;

// Whether every continuous column comes out differently each time, and so has a true density.
bool continuous_columns_are_noisy(const Cell& cell, Context& context) {
  const Frame first = apply_quietly(cell.mechanism, cell.data.head(probed_rows), context);
  const Frame second = apply_quietly(cell.mechanism, cell.data.head(probed_rows), context);
  for (std::size_t column = 0; column < first.columns(); ++column) {
    if (first[column].type() != ColumnType::continuous) continue;
    for (std::size_t row = 0; row < first.rows(); ++row) {
      if (first[column][row] == second[column][row]) return false;
    }
  }
  return true;
}

}  // namespace

Backstop::Backstop(const Cell& cell, FrameView release, std::span<const Sums> sums,
                   Context& context) {
  for (const ColumnView column : release.head(probed_rows)) {
    std::vector<double> values(column.values().begin(), column.values().end());
    std::ranges::sort(values);
    const double width = (values[values.size() * 3 / 4] - values[values.size() / 4]) / 2;
    // On whole numbers, a Cauchy density this wide sums to 1 within 10⁻¹⁰.
    const double least = column.type() == ColumnType::integer ? 4 : 1e-300;
    shapes_.push_back({values[values.size() / 2], std::max(width, least)});
  }
  // Noise on a fine grid looks continuous, but has probabilities far below any density. Of two
  // true densities, one is 20 times the other on at most a twentieth of the other's draws.
  const std::size_t probed = std::min(sums.size(), probed_rows);
  std::size_t far_above = 0;
  for (std::size_t row = 0; row < probed; ++row) {
    const double marginal = sums[row].with_origin - log_of(cell.data.rows());
    if (log_density(release, row) > marginal + std::log(20)) ++far_above;
  }
  comparable_ = far_above * 4 < probed && continuous_columns_are_noisy(cell, context);
}

double Backstop::log_average(double log_sum, std::size_t rows, FrameView release,
                             std::size_t row) const {
  if (!comparable_) return log_sum - log_of(rows);
  return log_add(log_sum, log_density(release, row)) - log_of(rows + 1);
}

double Backstop::log_density(FrameView release, std::size_t row) const {
  double total = 0;
  for (std::size_t column = 0; column < release.columns(); ++column) {
    if (release[column].categorical()) {
      total -= log_of(release[column].level_count());
      continue;
    }
    const auto [centre, width] = shapes_[column];
    const double distance = (release[column][row] - centre) / width;
    total -= std::log(std::numbers::pi * width * (1 + distance * distance));
  }
  return total;
}

}  // namespace leaklab::bracket
