// Undoes a linear mixing of non-Gaussian columns, which ranks taken column by column would only
// tangle further. The map is one-to-one, so it keeps the information.
#include <algorithm>
#include <cmath>

#include "methods.hpp"
#include "numerics.hpp"
#include "recasting.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kMostColumns = 32;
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

// Fixed-point steps with the contrast's slope x / √(1 + x²), which is like tanh but cheaper.
Matrix independent_directions(const Matrix& white) {
  const std::size_t size = white.rows();
  Matrix turn(size, size);
  for (std::size_t k = 0; k < size; ++k) turn[k][k] = 1;
  for (int round = 0; round < 25; ++round) {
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
      const double agreement =
          std::inner_product(next[k].begin(), next[k].end(), turn[k].begin(), 0.0);
      least_agreement = std::min(least_agreement, std::abs(agreement));
    }
    turn = std::move(next);
    if (least_agreement > 1 - 1e-7) break;
  }
  return turn;
}

// Not a number if a line has an atom.
double sum_of_entropies(const Matrix& lines) {
  double sum = 0;
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    sum += spacing_entropy({lines[k].begin(), lines[k].end()}, 0).value_or(std::nan(""));
  }
  return sum;
}

Matrix lines_of(const Columns& side, std::vector<double> Variable::* form, std::size_t rows) {
  Matrix lines;
  for (const Variable* column : side) lines.append(std::span(column->*form).first(rows));
  return lines;
}

}  // namespace

std::vector<Variable> unmixed(const Columns& side) {
  const std::size_t rows = std::min(side.front()->rows(), kFittingRows);
  if (side.size() < 2 || side.size() > kMostColumns || rows < 100 * side.size() ||
      !std::ranges::all_of(side, &Variable::continuous)) {
    return {};
  }
  const Matrix values = lines_of(side, &Variable::values, rows);
  const Spectrum spread = spectrum_of(values);
  if (spread.values.back() < 1e-10) return {};
  const Matrix whitening = inverse_root(spread);
  const Matrix map = product(independent_directions(product(whitening, values)), whitening);

  // Each model's cross-entropy of the side, in nats a row.
  const double copula = sum_of_entropies(values) +
                        log_determinant(spectrum_of(lines_of(side, &Variable::scores, rows))) / 2;
  const double mixing = sum_of_entropies(product(map, values)) + log_determinant(spread) / 2;
  if (!(mixing < copula - 0.02 - 3 * std::sqrt(real(side.size()) / real(rows)))) return {};

  const Matrix components = product(map, lines_of(side, &Variable::values, side.front()->rows()));
  std::vector<Variable> variables;
  variables.reserve(components.rows());
  for (std::size_t k = 0; k < components.rows(); ++k) {
    variables.emplace_back("component " + std::to_string(k + 1), components[k], false);
  }
  return variables;
}

}  // namespace leaklab::automatic
