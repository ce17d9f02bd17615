// The little dense algebra that the models need. Data is laid out as features by samples.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace leaklab::automatic {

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

  void append(std::span<const double> row) {
    columns_ = row.size();
    ++rows_;
    values_.insert(values_.end(), row.begin(), row.end());
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> values_;
};

Matrix transpose(const Matrix& matrix);
Matrix product(const Matrix& left, const Matrix& right);

// The sum over samples of weight * x xᵀ, divided by the sum of the weights.
Matrix second_moments(const Matrix& data, std::span<const double> weights);

// Eigenvalues from the largest down, with an eigenvector in each row.
struct Spectrum {
  std::vector<double> values;
  Matrix vectors;
};

Spectrum spectrum(const Matrix& symmetric);

// Canonical correlation analysis. Row k of `a` and of `b` give two projections of unit variance
// with correlation `correlations[k]`; further rows complete each side's whitening. Directions
// without variance are left out.
struct Canonical {
  std::vector<double> correlations;
  Matrix a;
  Matrix b;
  double log_determinant = 0;  // of A's covariance times that of B's
};

// `covariance` is of A's `a_size` features followed by B's.
Canonical canonical(const Matrix& covariance, std::size_t a_size, double ridge);

}  // namespace leaklab::automatic
