#include "curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "columns/order.hpp"
#include "information/lines.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kNeighbours = 20;
constexpr double kLeastSpread = 1e-14;  // rounding error of a standardised value

struct Point {
  double x;
  double y;
};

struct LocalFit {
  double miss;
  double spread;
};

// Least squares by Gram-Schmidt on 1, x and x², with the origin at the row left out.
LocalFit predict(const std::vector<Point>& sorted, std::size_t row) {
  using Window = std::array<double, kNeighbours + 1>;  // the last entry is the row itself
  const auto dot = [](const Window& left, const Window& right) {
    return std::inner_product(left.begin(), left.end() - 1, right.begin(), 0.0);
  };
  const std::size_t first =
      std::min(row - std::min(row, kNeighbours / 2), sorted.size() - kNeighbours - 1);
  std::array<Window, 4> lines{};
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

std::optional<Finding> curve_finding(const Variable& x, const Variable& y) {
  const std::size_t rows = x.rows();
  if (rows < 3 * kNeighbours || !x.continuous() || y.levels.size() < rows - rows / 100) return {};
  const columns::Sorted order = columns::sorted(x.values);
  std::vector<Point> sorted;
  sorted.reserve(rows);
  for (const columns::Row row : order.rows) sorted.push_back({x.values[row], y.values[row]});
  // Each entropy's terms have a variance near 1, and a window shares one spread. Its three weights
  // cost about half their share of its rows.
  Finding found{.method = "local fit of a curve",
                .terms = surprises(y.values),
                .noise = std::sqrt(2 / real(rows)),
                .shortfall = 3.0 / kNeighbours};
  Line misses(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const LocalFit fit = predict(sorted, i);
    misses[order.rows[i]] = fit.miss / fit.spread;
    found.terms[order.rows[i]] -= std::log(fit.spread);
  }
  std::ranges::transform(found.terms, surprises(misses, 0.1 / real(rows)), found.terms.begin(),
                         std::minus<>());
  return found;
}

}  // namespace leaklab::information
