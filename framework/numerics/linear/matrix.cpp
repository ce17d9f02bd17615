#include "linear/matrix.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

#include "linear/multiply.hpp"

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

Strided as_it_is(const Matrix& matrix) {
  return {matrix.values().data(), matrix.rows(), matrix.columns(), matrix.columns(), 1};
}

Strided turned(const Matrix& matrix) {
  return {matrix.values().data(), matrix.columns(), matrix.rows(), 1, matrix.columns()};
}

Matrix multiplied(const Strided& left, const Strided& right, bool lower_half = false) {
  Matrix result(left.rows, right.columns);
  add_product(left, right, lower_half, result);
  return result;
}

void place(const Matrix& part, std::size_t row, std::size_t column, Matrix& whole) {
  for (std::size_t i = 0; i < part.rows(); ++i) {
    std::ranges::copy(part[i], whole[row + i].subspan(column).begin());
  }
}

}  // namespace

void Matrix::add(const Matrix& other, double factor) {
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] += factor * other.values_[i];
}

void Matrix::scale(double factor) {
  for (double& value : values_) value *= factor;
}

Matrix Matrix::rows_at(std::span<const std::size_t> places) const {
  Matrix part(0, columns_);
  part.values_.reserve(places.size() * columns_);
  for (const std::size_t row : places) part.append((*this)[row]);
  return part;
}

Matrix Matrix::columns_at(std::span<const std::size_t> places) const {
  Matrix part(rows_, places.size());
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t i = 0; i < places.size(); ++i) part[row][i] = (*this)[row][places[i]];
  }
  return part;
}

Matrix Matrix::block(std::size_t row, std::size_t column, std::size_t rows,
                     std::size_t columns) const {
  Matrix part(0, columns);
  part.values_.reserve(rows * columns);
  for (std::size_t i = row; i < row + rows; ++i) part.append((*this)[i].subspan(column, columns));
  return part;
}

double dot(std::span<const double> left, std::span<const double> right) {
  using Line = Eigen::Map<const Eigen::VectorXd>;
  return Line(left.data(), extent(left.size())).dot(Line(right.data(), extent(left.size())));
}

Matrix transpose(const Matrix& matrix) { return from_transposed(transposed(matrix).transpose()); }

Matrix product(const Matrix& left, const Matrix& right) {
  return multiplied(as_it_is(left), as_it_is(right));
}

Matrix row_products(const Matrix& left, const Matrix& right) {
  return multiplied(as_it_is(left), turned(right));
}

Matrix gram(const Matrix& matrix) {
  Matrix result = multiplied(as_it_is(matrix), turned(matrix), true);
  for (std::size_t i = 0; i < result.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) result[j][i] = result[i][j];
  }
  return result;
}

std::vector<double> squared_lengths(const Matrix& matrix) {
  std::vector<double> lengths(matrix.columns());
  for (std::size_t k = 0; k < matrix.rows(); ++k) {
    for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] += matrix[k][i] * matrix[k][i];
  }
  return lengths;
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

// By halves, so that nearly all the work is products.
std::optional<Matrix> inverse_cholesky(const Matrix& symmetric) {
  constexpr std::size_t largest_direct = 32;
  const std::size_t size = symmetric.rows();
  if (size <= largest_direct) {
    const Eigen::LLT<Dense> solver(transposed(symmetric));
    if (solver.info() != Eigen::Success) return std::nullopt;
    return from_transposed(solver.matrixU().solve(Dense::Identity(extent(size), extent(size))));
  }
  const std::size_t half = size / 2;
  const std::optional<Matrix> upper = inverse_cholesky(symmetric.block(0, 0, half, half));
  if (!upper) return std::nullopt;
  const Matrix shared = row_products(symmetric.block(half, 0, size - half, half), *upper);
  Matrix rest = symmetric.block(half, half, size - half, size - half);
  rest.add(gram(shared), -1);
  const std::optional<Matrix> lower = inverse_cholesky(rest);
  if (!lower) return std::nullopt;
  Matrix corner = product(*lower, product(shared, *upper));
  corner.scale(-1);
  Matrix whole(size, size);
  place(*upper, 0, 0, whole);
  place(corner, half, 0, whole);
  place(*lower, half, half, whole);
  return whole;
}

}  // namespace leaklab::linear
