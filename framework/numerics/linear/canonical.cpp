#include "linear/canonical.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace leaklab::linear {
namespace {

using columns::Values;
using columns::Views;

// A direction with less than this share of a column's variance is rounding error.
constexpr double least_variance = 1e-12;

std::vector<double> means_of(const Views& table) {
  std::vector<double> means;
  means.reserve(table.size());
  for (const Values values : table) {
    // Summing about the first value makes the mean of a constant exact.
    double sum = 0;
    for (const double value : values) sum += value - values.front();
    means.push_back(values.front() + sum / static_cast<double>(values.size()));
  }
  return means;
}

// Works through blocks of rows, so that the table is never copied whole.
Matrix covariance_about(const Views& table, const std::vector<double>& means) {
  constexpr std::size_t block_rows = 512;
  const std::size_t rows = table.empty() ? 0 : table.front().size();
  Matrix sum(table.size(), table.size());
  for (std::size_t first = 0; first < rows; first += block_rows) {
    Matrix block(table.size(), std::min(block_rows, rows - first));
    for (std::size_t column = 0; column < table.size(); ++column) {
      std::ranges::transform(table[column].subspan(first, block.columns()), block[column].begin(),
                             [mean = means[column]](double value) { return value - mean; });
    }
    std::ranges::transform(sum.values(), row_products(block, block).values(), sum.values().begin(),
                           std::plus());
  }
  for (double& value : sum.values()) value /= static_cast<double>(rows);
  return sum;
}

// W with WΣWᵀ = I, with a row for each of the first `count` directions of Σ's spectrum.
Matrix whitening(Spectrum found, std::size_t count, double ridge) {
  for (std::size_t k = 0; k < count; ++k) {
    const double spread = std::sqrt(std::max(found.values[k] + ridge, 1e-300));
    for (double& weight : found.vectors[k]) weight /= spread;
  }
  return found.vectors.block(0, 0, count, found.values.size());
}

std::size_t rank_of(const Spectrum& found, double least_share) {
  return static_cast<std::size_t>(std::ranges::count_if(
      found.values, [&](double variance) { return variance > least_share * found.values[0]; }));
}

// The whitening of `size` columns from `first` on, by way of their correlations: scale is no
// matter.
Matrix whitener(const Matrix& joint, std::size_t first, std::size_t size, double ridge) {
  const auto scaled = [&](Matrix matrix) {
    for (std::size_t i = 0; i < size; ++i) {
      const double variance = joint[first + i][first + i];
      const double scale = variance > 0 ? 1 / std::sqrt(variance) : 0;
      for (std::size_t k = 0; k < matrix.rows(); ++k) matrix[k][i] *= scale;
    }
    return matrix;
  };
  const Spectrum found = spectrum(scaled(transpose(scaled(joint.block(first, first, size, size)))));
  return scaled(whitening(found, rank_of(found, least_variance), ridge));
}

// The covariance of the whitened first side with the whitened last.
Matrix whitened_cross(const Matrix& joint, const Matrix& white_a, const Matrix& white_b) {
  const Matrix cross = joint.block(0, white_a.columns(), white_a.columns(), white_b.columns());
  return product(white_a, row_products(cross, white_b));
}

// A singular value and two vectors for each row of a matrix.
struct SingularPairs {
  std::vector<double> values;
  Matrix left;
  Matrix right;
};

// It goes through the symmetric solver, since Eigen's own decompositions are either slow to run or
// slow to compile.
SingularPairs singular_pairs(const Matrix& matrix) {
  SingularPairs pairs{{}, spectrum(row_products(matrix, matrix)).vectors, {}};
  pairs.right = product(pairs.left, matrix);
  for (std::size_t pair = 0; pair < matrix.rows(); ++pair) {
    const double value = std::sqrt(dot(pairs.right[pair], pairs.right[pair]));
    for (double& weight : pairs.right[pair]) weight /= value > 0 ? value : 1;
    // Rounding could otherwise lift a value above 1, or above the one before it.
    pairs.values.push_back(std::min(value, pair == 0 ? 1.0 : pairs.values.back()));
  }
  return pairs;
}

}  // namespace

Matrix covariance(const Views& table) { return covariance_about(table, means_of(table)); }

Axes canonical_axes(const Matrix& covariance, std::size_t a_size, double ridge) {
  Axes axes;
  const auto whiten = [&](std::size_t first, std::size_t size) {
    const Spectrum found = spectrum(covariance.block(first, first, size, size));
    const std::size_t rank = std::max<std::size_t>(rank_of(found, 1e-11), 1);
    for (const double variance : std::span(found.values).first(rank)) {
      axes.log_determinant += std::log(std::max(variance + ridge, 1e-300));
    }
    return whitening(found, rank, ridge);
  };
  const Matrix white_a = whiten(0, a_size);
  const Matrix white_b = whiten(a_size, covariance.rows() - a_size);
  const auto [values, of_b, of_a] =
      singular_pairs(transpose(whitened_cross(covariance, white_a, white_b)));
  for (const double value : std::span(values).first(std::min(white_a.rows(), white_b.rows()))) {
    if (value >= 1e-6) axes.correlations.push_back(std::min(value, 1 - 1e-15));
  }
  // The projection on the paired directions has the others as its last eigenvectors.
  const Matrix paired = of_a.block(0, 0, axes.correlations.size(), of_a.columns());
  Matrix basis = spectrum(product(transpose(paired), paired)).vectors;
  std::ranges::copy(paired.values(), basis.values().begin());
  axes.a = product(basis, white_a);
  axes.b = product(of_b, white_b);
  return axes;
}

std::vector<double> Projection::variate(const Views& table, std::size_t pair) const {
  std::vector<double> result(table.front().size());
  for (std::size_t column = 0; column < table.size(); ++column) {
    const double weight = directions[pair][column];
    const double mean = means[column];
    const Values values = table[column];
    for (std::size_t row = 0; row < result.size(); ++row) {
      result[row] += weight * (values[row] - mean);
    }
  }
  return result;
}

Canonical canonical_analysis(const Views& a, const Views& b, double ridge) {
  const Views both = columns::joined(a, b);
  const std::vector<double> means = means_of(both);
  const Matrix joint = covariance_about(both, means);
  const Matrix whiten_a = whitener(joint, 0, a.size(), ridge);
  const Matrix whiten_b = whitener(joint, a.size(), b.size(), ridge);

  Canonical result{{},
                   {{means.begin(), means.begin() + std::ssize(a)}, {}, whiten_a.rows()},
                   {{means.begin() + std::ssize(a), means.end()}, {}, whiten_b.rows()}};
  if (result.a.rank == 0 || result.b.rank == 0) return result;

  const Matrix cross = whitened_cross(joint, whiten_a, whiten_b);
  const bool tall = cross.rows() > cross.columns();
  SingularPairs pairs = singular_pairs(tall ? transpose(cross) : cross);
  if (tall) std::swap(pairs.left, pairs.right);
  result.correlations = std::move(pairs.values);
  result.a.directions = product(pairs.left, whiten_a);
  result.b.directions = product(pairs.right, whiten_b);
  return result;
}

Residuals residuals(const Views& table, const Views& given) {
  const Views both = columns::joined(given, table);
  const std::vector<double> means = means_of(both);
  const Matrix joint = covariance_about(both, means);
  const Matrix whiten = whitener(joint, 0, given.size(), 0);
  const Matrix cross = joint.block(given.size(), 0, table.size(), given.size());
  const Projection fit{{means.begin(), means.begin() + std::ssize(given)},
                       product(row_products(cross, whiten), whiten),
                       0};

  Residuals result{{}, whiten.rows()};
  for (std::size_t column = 0; column < table.size(); ++column) {
    const Values values = table[column];
    const std::size_t in_both = given.size() + column;
    std::vector<double> rest =
        given.empty() ? std::vector<double>(values.size()) : fit.variate(given, column);
    double squares = 0;
    for (std::size_t row = 0; row < rest.size(); ++row) {
      rest[row] = values[row] - means[in_both] - rest[row];
      squares += rest[row] * rest[row];
    }
    if (squares / static_cast<double>(rest.size()) < least_variance * joint[in_both][in_both]) {
      std::ranges::fill(rest, 0.0);
    }
    result.table.push_back(std::move(rest));
  }
  return result;
}

}  // namespace leaklab::linear
