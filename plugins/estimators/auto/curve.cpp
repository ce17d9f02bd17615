// For two continuous columns that lie close to one smooth curve, where neighbour counts run out:
// I = h(Y) - h(Y | X), with Y predicted from its neighbours in X by a local parabola that never
// sees the row itself. Both entropies come from spacings (Vasicek 1976). A poor prediction can
// only lower the value.
#include <algorithm>
#include <array>
#include <cmath>

#include "methods.hpp"
#include "numerics.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kNeighbours = 20;
constexpr double kLeastSpread = 1e-14;  // rounding error of a standardised value

struct Point {
  double x;
  double y;
};

struct Prediction {
  double miss;
  double spread;
};

// Least squares by Gram-Schmidt on 1, x and x², with the origin at the row left out.
Prediction predict(const std::vector<Point>& sorted, std::size_t row) {
  using Line = std::array<double, kNeighbours + 1>;  // the last entry is the row itself
  const auto dot = [](const Line& left, const Line& right) {
    return std::inner_product(left.begin(), left.end() - 1, right.begin(), 0.0);
  };
  const std::size_t first =
      std::min(row - std::min(row, kNeighbours / 2), sorted.size() - kNeighbours - 1);
  std::array<Line, 4> lines{};
  lines[0].fill(1);
  for (std::size_t i = 0; i < kNeighbours; ++i) {
    const Point& other = sorted[first + i + (first + i >= row ? 1 : 0)];
    lines[1][i] = other.x - sorted[row].x;
    lines[2][i] = square(lines[1][i]);
    lines[3][i] = other.y - sorted[row].y;
  }
  for (std::size_t done = 0; done < 3; ++done) {
    const double length = dot(lines[done], lines[done]);
    for (std::size_t later = done + 1; later < 4 && length > 0; ++later) {
      const double share = dot(lines[later], lines[done]) / length;
      for (std::size_t i = 0; i <= kNeighbours; ++i) lines[later][i] -= share * lines[done][i];
    }
  }
  return {lines[3].back(), std::max(std::sqrt(dot(lines[3], lines[3])), kLeastSpread)};
}

}  // namespace

std::optional<double> spacing_entropy(std::vector<double> values, double least_spacing) {
  constexpr std::size_t kOrder = 4;
  std::sort(values.begin(), values.end());
  double sum = 0;
  for (std::size_t i = kOrder; i < values.size(); ++i) {
    const double spacing = std::max(values[i] - values[i - kOrder], least_spacing);
    if (spacing <= 0) return std::nullopt;
    sum += std::log(spacing);
  }
  return sum / real(values.size() - kOrder) + digamma(real(values.size() + 1)) - digamma(kOrder);
}

MaybeCandidate curve_candidate(const Variable& x, const Variable& y) {
  const std::size_t rows = x.rows();
  if (rows < 3 * kNeighbours || y.levels.size() < rows - rows / 100) return std::nullopt;
  std::vector<Point> sorted;
  sorted.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) sorted.push_back({x.values[row], y.values[row]});
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Point& left, const Point& right) { return left.x < right.x; });
  std::vector<double> misses;
  std::vector<double> log_spreads;
  for (std::size_t row = 0; row < rows; ++row) {
    const Prediction prediction = predict(sorted, row);
    misses.push_back(prediction.miss / prediction.spread);
    log_spreads.push_back(std::log(prediction.spread));
  }
  const auto marginal = spacing_entropy(y.values, 0);
  const auto conditional = spacing_entropy(misses, 0.01 / real(rows));
  if (!marginal || !conditional) return std::nullopt;
  // Each entropy's terms have a variance near 1, and a window shares one spread.
  const double noise = std::sqrt(2 / real(rows));
  return Candidate{.method = "local fit of a curve",
                   .value = *marginal - *conditional - mean(log_spreads),
                   .noise = noise,
                   .standard_error = known(std::hypot(noise, error_of_mean(log_spreads))),
                   .shortfall = 3.0 / kNeighbours,
                   .lower_bound = true};
}

}  // namespace leaklab::automatic
