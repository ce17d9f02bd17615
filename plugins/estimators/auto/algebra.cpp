#include "algebra.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

namespace leaklab::automatic {
namespace {

using Dense = Eigen::MatrixXd;

Eigen::Index index(std::size_t size) { return static_cast<Eigen::Index>(size); }

// Eigen stores by column, so it sees each of our matrices transposed.
Eigen::Map<const Dense> transposed(const Matrix& matrix) {
  return {matrix[0].data(), index(matrix.columns()), index(matrix.rows())};
}

Matrix from_transposed(const Dense& dense) {
  Matrix matrix(static_cast<std::size_t>(dense.cols()), static_cast<std::size_t>(dense.rows()));
  std::copy_n(dense.data(), dense.size(), matrix[0].data());
  return matrix;
}

struct Decomposition {
  Eigen::VectorXd values;
  Dense vectors;
};

Decomposition descending(const Dense& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Dense> solver(symmetric);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

// One direction a column. Adds the logarithms of the variances that it keeps to `log_determinant`.
Dense whitening(const Dense& covariance, double ridge, double& log_determinant) {
  auto [values, vectors] = descending(covariance);
  Eigen::Index kept = 0;
  for (; kept < values.size() && (kept == 0 || values[kept] > 1e-11 * values[0]); ++kept) {
    const double variance = std::max(values[kept] + ridge, 1e-300);
    vectors.col(kept) /= std::sqrt(variance);
    log_determinant += std::log(variance);
  }
  return vectors.leftCols(kept);
}

}  // namespace

Matrix transpose(const Matrix& matrix) { return from_transposed(transposed(matrix).transpose()); }

Matrix product(const Matrix& left, const Matrix& right) {
  return from_transposed(transposed(right) * transposed(left));
}

Matrix second_moments(const Matrix& data, std::span<const double> weights) {
  const Eigen::Map<const Eigen::VectorXd> weight(weights.data(), index(weights.size()));
  const Dense weighted = (weight / weight.sum()).asDiagonal() * transposed(data);
  return from_transposed(weighted.transpose() * transposed(data));
}

Spectrum spectrum(const Matrix& symmetric) {
  const auto [values, vectors] = descending(transposed(symmetric));
  return {{values.data(), values.data() + values.size()}, from_transposed(vectors)};
}

Canonical canonical(const Matrix& covariance, std::size_t a_size, double ridge) {
  const Dense joint = transposed(covariance);
  const Eigen::Index first = index(a_size);
  const Eigen::Index second = joint.rows() - first;
  Canonical result;
  const Dense white_a = whitening(joint.topLeftCorner(first, first), ridge, result.log_determinant);
  const Dense white_b =
      whitening(joint.bottomRightCorner(second, second), ridge, result.log_determinant);
  const Dense between = joint.topRightCorner(first, second);
  const Dense cross = white_a.transpose() * Dense(between * white_b);

  // The singular vectors of `cross`, by way of its square: far less code for the compiler.
  const Decomposition right = descending(cross.transpose() * cross);
  const Dense images = cross * right.vectors;
  Dense left(cross.rows(), 0);
  for (Eigen::Index k = 0; k < std::min(cross.rows(), cross.cols()); ++k) {
    const double correlation = images.col(k).norm();
    if (correlation < 1e-6) break;
    result.correlations.push_back(std::min(correlation, 1 - 1e-15));
    left.conservativeResize(Eigen::NoChange, k + 1);
    left.col(k) = images.col(k) / correlation;
  }
  Dense basis = descending(left * left.transpose()).vectors;
  basis.leftCols(left.cols()) = left;
  result.a = from_transposed(white_a * basis);
  result.b = from_transposed(white_b * right.vectors);
  return result;
}

}  // namespace leaklab::automatic
