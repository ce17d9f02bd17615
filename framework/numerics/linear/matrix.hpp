// The dense matrix, and its products and decompositions. Eigen does the latter; it is slow to
// compile, so it stays behind this header. Data is laid out as features by samples.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace leaklab::linear {

class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * columns) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  std::span<double> operator[](std::size_t row) {
    return {values_.data() + row * columns_, columns_};
  }
  std::span<const double> operator[](std::size_t row) const {
    return {values_.data() + row * columns_, columns_};
  }
  // Row after row.
  std::span<double> values() { return values_; }
  [[nodiscard]] std::span<const double> values() const { return values_; }

  void append(std::span<const double> row) {
    columns_ = row.size();
    ++rows_;
    values_.insert(values_.end(), row.begin(), row.end());
  }

  void append(const Matrix& more) {
    for (std::size_t row = 0; row < more.rows(); ++row) append(more[row]);
  }

  // Adds `factor` times a matrix of the same shape.
  void add(const Matrix& other, double factor = 1);
  void scale(double factor);

  // Copies of the listed rows, or columns.
  [[nodiscard]] Matrix rows_at(std::span<const std::size_t> places) const;
  [[nodiscard]] Matrix columns_at(std::span<const std::size_t> places) const;

  // A copy of the part that starts at [row][column].
  [[nodiscard]] Matrix block(std::size_t row, std::size_t column, std::size_t rows,
                             std::size_t columns) const;

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> values_;
};

double dot(std::span<const double> left, std::span<const double> right);
Matrix transpose(const Matrix& matrix);
Matrix product(const Matrix& left, const Matrix& right);

// left rightᵀ: the dot product of each row of one with each row of the other.
Matrix row_products(const Matrix& left, const Matrix& right);

// The same of a matrix with itself, in half the time.
Matrix gram(const Matrix& matrix);

// The squared length of each column.
std::vector<double> squared_lengths(const Matrix& matrix);

// The sum over samples of weight * x xᵀ, divided by the sum of the weights.
Matrix second_moments(const Matrix& data, std::span<const double> weights);

// Eigenvalues from the largest down, with an eigenvector in each row.
struct Spectrum {
  std::vector<double> values;
  Matrix vectors;
};

Spectrum spectrum(const Matrix& symmetric);

// The lower triangular L with L Lᵀ = `symmetric`; none unless that is positive definite.
std::optional<Matrix> cholesky(const Matrix& symmetric);

// The inverse W of that L. It whitens, and Wᵀ W is the inverse of `symmetric`.
std::optional<Matrix> inverse_cholesky(const Matrix& symmetric);

}  // namespace leaklab::linear
