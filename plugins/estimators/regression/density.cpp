#include "density.hpp"

#include <algorithm>
#include <numbers>

#include "tally/blocks.hpp"

namespace leaklab::information {
namespace {

constexpr double kEdge = 8;  // of the grid, in standard deviations
constexpr double kStep = 0.02;
constexpr auto kCells = static_cast<std::size_t>(2 * kEdge / kStep) + 1;

std::size_t cell_of(double score) {
  return static_cast<std::size_t>(std::lround((std::clamp(score, -kEdge, kEdge) + kEdge) / kStep));
}

// The values are drawn in so that the variance stays, and a width of 1 gives the normal law.
Terms with_width(std::span<const double> values, const Folds& folds, double width) {
  Line kernel(kCells);
  for (std::size_t gap = 0; gap < kCells; ++gap) {
    kernel[gap] = std::exp(-std::min(square(real(gap) * kStep / width) / 2, 100.0)) /
                  (width * std::sqrt(2 * std::numbers::pi));
  }
  const double wild = 1 / real(values.size());  // the share of a Cauchy law, for far rows
  Terms terms(values.size());
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Line known = at(values, folds.others(fold));
    const double centre = mean(known);
    const double spread = std::sqrt(known.size() > 1 ? tally::variance(known) : 0) + 1e-12;
    Line masses(kCells);
    for (const double value : known) {
      masses[cell_of((value - centre) / spread * std::sqrt(1 - square(width)))] +=
          1 / real(known.size());
    }
    Line densities(kCells);
    for (std::size_t from = 0; from < kCells; ++from) {
      for (std::size_t to = 0; masses[from] > 0 && to < kCells; ++to) {
        densities[to] += masses[from] * kernel[std::max(from, to) - std::min(from, to)];
      }
    }
    for (const std::size_t row : folds.held_out(fold)) {
      const double score = (values[row] - centre) / spread;
      const double near = std::abs(score) < kEdge ? densities[cell_of(score)] : 0;
      terms[row] =
          std::log(spread / ((1 - wild) * near + wild / std::numbers::pi / (1 + square(score))));
    }
  }
  return terms;
}

}  // namespace

Terms held_out_surprises(std::span<const double> values, const Folds& folds) {
  Terms best = with_width(values, folds, 1);
  for (const double width : {0.6, 0.35, 0.2, 0.1, 0.05}) {
    Terms finer = with_width(values, folds, width);
    Line gains(finer.size());
    std::ranges::transform(best, finer, gains.begin(), std::minus<>());
    if (mean(gains) > tally::mean_error(gains, folds.blocks()).error) best = std::move(finer);
  }
  return best;
}

}  // namespace leaklab::information
