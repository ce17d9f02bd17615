#include "unmixing.hpp"

#include <algorithm>
#include <cmath>

#include "columns/order.hpp"
#include "information/lines.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kFittingRows = 10'000;

double log_determinant(const Spectrum& found) {
  double sum = 0;
  for (const double value : found.values) sum += std::log(std::max(value, 1e-300));
  return sum;
}

Spectrum spectrum_of(const Matrix& data) {
  return spectrum(second_moments(data, std::vector<double>(data.columns(), 1.0)));
}

// The symmetric inverse square root.
Matrix inverse_root(const Spectrum& found) {
  Matrix scaled = found.vectors;
  for (std::size_t k = 0; k < scaled.rows(); ++k) {
    for (double& entry : scaled[k]) entry /= std::sqrt(std::max(found.values[k], 1e-300));
  }
  return product(transpose(found.vectors), scaled);
}

// Fixed-point steps (Hyvärinen 1999) with the slope x / √(1 + x²), which is like tanh but cheaper.
Matrix independent_directions(const Matrix& white) {
  const std::size_t size = white.rows();
  Matrix turn(size, size);
  for (std::size_t k = 0; k < size; ++k) turn[k][k] = 1;
  for (int round = 0; round < 60; ++round) {
    Matrix slopes = product(turn, white);
    std::vector<double> bends(size);
    for (std::size_t k = 0; k < size; ++k) {
      for (double& x : slopes[k]) {
        const double damping = 1 / std::sqrt(1 + x * x);
        x *= damping;
        bends[k] += damping * damping * damping;
      }
    }
    Matrix next = row_products(slopes, white);
    for (std::size_t k = 0; k < size; ++k) {
      for (std::size_t i = 0; i < size; ++i) next[k][i] -= bends[k] * turn[k][i];
    }
    next = product(inverse_root(spectrum(row_products(next, next))), next);
    double least_agreement = 1;
    for (std::size_t k = 0; k < size; ++k) {
      least_agreement = std::min(least_agreement, std::abs(linear::dot(next[k], turn[k])));
    }
    turn = std::move(next);
    if (least_agreement > 1 - 1e-5) break;
  }
  return turn;
}

// Replaces a line by the slope of -ln p there, a broken line that is fitted by score matching
// (Hyvärinen 2005). Gives the mean slope of that.
double to_score(std::span<double> line) {
  constexpr std::size_t kKnots = 16;
  const columns::Sorted order = columns::sorted(line);
  const double rows = real(line.size());
  const double reach = std::min(2.7, -normal_quantile(10 / rows));
  Line knots;
  for (std::size_t k = 0; k < kKnots; ++k) {
    const double share = special::normal_cdf(reach * (2 * real(k) / real(kKnots - 1) - 1));
    knots.push_back(order.values[static_cast<std::size_t>(share * rows)] + 1e-9 * real(k));
  }
  // Calls visit(row, the knot below it, how far it is towards the next, the slope of that).
  const auto for_each_row = [&](const auto& visit) {
    std::size_t k = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      while (k + 2 < kKnots && order.values[i] > knots[k + 1]) ++k;
      const double slope = 1 / (knots[k + 1] - knots[k]);
      const double part = (order.values[i] - knots[k]) * slope;
      visit(order.rows[i], k, std::clamp(part, 0.0, 1.0), part < 0 || part > 1 ? 0 : slope);
    }
  };
  Matrix overlaps(kKnots, kKnots);
  Matrix slopes(1, kKnots);
  for (std::size_t k = 0; k < kKnots; ++k) overlaps[k][k] = 1;
  for_each_row([&](std::size_t /*row*/, std::size_t k, double part, double slope) {
    overlaps[k][k] += square(1 - part);
    overlaps[k + 1][k + 1] += square(part);
    overlaps[k + 1][k] = overlaps[k][k + 1] += part * (1 - part);
    slopes[0][k] -= slope;
    slopes[0][k + 1] += slope;
  });
  const Matrix white = inverse_cholesky(overlaps).value_or(Matrix(kKnots, kKnots));
  const Matrix heights = product(row_products(slopes, white), white);
  for_each_row([&](std::size_t row, std::size_t k, double part, double /*slope*/) {
    line[row] = (1 - part) * heights[0][k] + part * heights[0][k + 1];
  });
  return linear::dot(heights[0], slopes[0]) / rows;
}

// Newton steps on the likelihood, pair by pair (Pham and Garat 1997). With each component's own
// score, a sharp edge or peak pins the map down far better than a fixed contrast does.
Matrix refined(Matrix map, const Matrix& lines) {
  constexpr double kLongestStep = 0.05;
  const std::size_t size = map.rows();
  const double rows = real(lines.columns());
  for (int round = 0; round < 12; ++round) {
    const Matrix components = product(map, lines);
    Matrix scores = components;
    Line sharpness;
    Line variances;
    for (std::size_t k = 0; k < size; ++k) {
      variances.push_back(linear::dot(components[k], components[k]) / rows);
      sharpness.push_back(std::max(to_score(scores[k]), 1 / variances[k]));
    }
    const Matrix slopes = row_products(scores, components);
    Matrix step(size, size);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) {
        const double own = sharpness[i] * variances[j];
        const double other = sharpness[j] * variances[i];
        const double move =
            (other * slopes[i][j] - slopes[j][i]) / rows / std::max(own * other - 1, 0.5);
        step[i][j] = i == j ? 1 : -std::clamp(move, -kLongestStep, kLongestStep);
      }
    }
    map = product(step, map);
  }
  return map;
}

double sum_of_entropies(const Matrix& lines) {
  double sum = 0;
  for (std::size_t k = 0; k < lines.rows(); ++k) sum += mean(surprises(lines[k], 1e-9));
  return sum;
}

// Mardia's kurtosis, within three standard errors.
bool seems_gaussian(const Matrix& white) {
  const Line radii = squared_lengths(white);
  const double rows = real(radii.size());
  const double expected = real(white.rows() * (white.rows() + 2));
  return std::abs(linear::dot(radii, radii) / rows - expected * (rows - 1) / (rows + 1)) <
         3 * std::sqrt(8 * expected / rows);
}

}  // namespace

std::vector<Variable> unmixed(const Columns& side) {
  const std::size_t rows = std::min(side.front()->rows(), kFittingRows);
  if (side.size() < 2 || rows < std::max<std::size_t>(200, 30 * side.size())) return {};
  Matrix all;
  for (const Variable* column : side) all.append(column->values);
  const Matrix values = all.block(0, 0, side.size(), rows);
  const Spectrum spread = spectrum_of(values);
  if (spread.values.back() < 1e-10) return {};
  const Matrix whitening = inverse_root(spread);
  const Matrix white = product(whitening, values);
  if (seems_gaussian(white)) return {};

  // Each model's cross-entropy of the side, in nats a row. The map's own weights earn a little.
  const Matrix scores = lines_of(side, Form::scores).block(0, 0, side.size(), rows);
  const double copula = sum_of_entropies(values) + log_determinant(spectrum_of(scores)) / 2;
  const Matrix turn = independent_directions(white);
  const double mixing = sum_of_entropies(product(turn, white)) + log_determinant(spread) / 2;
  const double earned = square(real(side.size())) / real(rows);
  if (!(mixing < copula - 0.02 - earned - 2 * std::sqrt(real(side.size()) / real(rows)))) return {};

  const Matrix components = product(product(refined(turn, white), whitening), all);
  std::vector<Variable> variables;
  variables.reserve(components.rows());
  for (std::size_t k = 0; k < components.rows(); ++k) {
    variables.emplace_back("component " + std::to_string(k + 1), components[k], false);
  }
  return variables;
}

}  // namespace leaklab::information
