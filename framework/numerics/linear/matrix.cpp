#include "linear/matrix.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

namespace leaklab::linear {
namespace {

using Dense = Eigen::MatrixXd;

Eigen::Index extent(std::size_t size) { return static_cast<Eigen::Index>(size); }

// Eigen stores by column, so it sees each of our matrices transposed.
Eigen::Map<const Dense> transposed(const Matrix& matrix) {
  return {matrix.values().data(), extent(matrix.columns()), extent(matrix.rows())};
}

Matrix from_transposed(const Dense& dense) {
  Matrix matrix(static_cast<std::size_t>(dense.cols()), static_cast<std::size_t>(dense.rows()));
  std::copy_n(dense.data(), dense.size(), matrix.values().data());
  return matrix;
}

}  // namespace

Matrix Matrix::block(std::size_t row, std::size_t column, std::size_t rows,
                     std::size_t columns) const {
  Matrix part(0, columns);
  for (std::size_t i = row; i < row + rows; ++i) part.append((*this)[i].subspan(column, columns));
  return part;
}

double dot(std::span<const double> left, std::span<const double> right) {
  using Line = Eigen::Map<const Eigen::VectorXd>;
  return Line(left.data(), extent(left.size())).dot(Line(right.data(), extent(left.size())));
}

Matrix transpose(const Matrix& matrix) { return from_transposed(transposed(matrix).transpose()); }

Matrix product(const Matrix& left, const Matrix& right) {
  return from_transposed(transposed(right) * transposed(left));
}

Matrix row_products(const Matrix& left, const Matrix& right) {
  return from_transposed(transposed(right).transpose() * transposed(left));
}

Matrix second_moments(const Matrix& data, std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Matrix weighted = data;
  for (std::size_t k = 0; k < data.rows(); ++k) {
    for (std::size_t i = 0; i < weights.size(); ++i) weighted[k][i] *= weights[i] / total;
  }
  return row_products(data, weighted);
}

Spectrum spectrum(const Matrix& symmetric) {
  if (symmetric.rows() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Dense> solver(transposed(symmetric));
  const Eigen::VectorXd values = solver.eigenvalues().reverse();
  return {{values.data(), values.data() + values.size()},
          from_transposed(solver.eigenvectors().rowwise().reverse())};
}

std::optional<Matrix> cholesky(const Matrix& symmetric) {
  const Eigen::LLT<Dense> solver(transposed(symmetric).transpose());
  if (solver.info() != Eigen::Success) return std::nullopt;
  return from_transposed(solver.matrixU());
}

}  // namespace leaklab::linear
