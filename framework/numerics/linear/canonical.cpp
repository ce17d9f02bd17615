#include "linear/canonical.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

namespace leaklab::linear {
namespace {

using columns::Table;
using columns::Values;
using columns::Views;
using Eigen::Index;
using Matrix = Eigen::MatrixXd;

// A direction with less than this share of a column's variance is rounding error.
constexpr double least_variance = 1e-12;

Index width(const Views& table) { return static_cast<Index>(table.size()); }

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
  Matrix sum = Matrix::Zero(width(table), width(table));
  Matrix block;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    block.resize(static_cast<Index>(std::min(block_rows, rows - first)), width(table));
    for (Index column = 0; column < block.cols(); ++column) {
      const Values values = table[column].subspan(first);
      for (Index row = 0; row < block.rows(); ++row) {
        block(row, column) = values[row] - means[column];
      }
    }
    sum.noalias() += block.transpose() * block;
  }
  return sum / static_cast<double>(rows);
}

// W with WᵀΣW = I, and a column for each direction in which Σ has variance.
Matrix whitener(const Matrix& covariance, double ridge) {
  if (covariance.size() == 0) return {};
  Matrix scale = Matrix::Zero(covariance.rows(), covariance.rows());
  for (Index i = 0; i < scale.rows(); ++i) {
    if (covariance(i, i) > 0) scale(i, i) = 1 / std::sqrt(covariance(i, i));
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix(scale * covariance * scale));
  const Eigen::VectorXd& variances = solver.eigenvalues();
  const double floor = least_variance * variances.maxCoeff();
  const Index rank = (variances.array() > floor).count();
  Matrix axes = solver.eigenvectors().rightCols(rank);
  for (Index axis = 0; axis < rank; ++axis) {
    axes.col(axis) /= std::sqrt(variances(variances.size() - rank + axis) + ridge);
  }
  return scale * axes;
}

Table table_of(const Matrix& matrix) {
  Table table;
  for (Index column = 0; column < matrix.cols(); ++column) {
    const double* first = matrix.data() + column * matrix.rows();
    table.emplace_back(first, first + matrix.rows());
  }
  return table;
}

struct SingularPairs {
  std::vector<double> values;
  Matrix left;
  Matrix right;
};

// The singular value decomposition of a matrix with no more rows than columns. It goes through the
// symmetric solver, since Eigen's own decompositions are either slow to run or slow to compile.
SingularPairs singular_pairs(const Matrix& wide) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix(wide * wide.transpose()));
  SingularPairs pairs{{}, solver.eigenvectors().rowwise().reverse(), {}};
  pairs.right = wide.transpose() * pairs.left;
  for (Index pair = 0; pair < wide.rows(); ++pair) {
    const double value = pairs.right.col(pair).norm();
    if (value > 0) pairs.right.col(pair) /= value;
    // Rounding could otherwise lift a value above 1, or above the one before it.
    pairs.values.push_back(std::min(value, pair == 0 ? 1.0 : pairs.values.back()));
  }
  return pairs;
}

}  // namespace

Table covariance(const Views& table) { return table_of(covariance_about(table, means_of(table))); }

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
  const Matrix whiten_a = whitener(joint.topLeftCorner(width(a), width(a)), ridge);
  const Matrix whiten_b = whitener(joint.bottomRightCorner(width(b), width(b)), ridge);

  Canonical result;
  result.a.means.assign(means.begin(), means.begin() + width(a));
  result.b.means.assign(means.begin() + width(a), means.end());
  result.a.rank = static_cast<std::size_t>(whiten_a.cols());
  result.b.rank = static_cast<std::size_t>(whiten_b.cols());
  if (result.a.rank == 0 || result.b.rank == 0) return result;

  Matrix cross = joint.topRightCorner(width(a), width(b));
  cross = Matrix(whiten_a.transpose() * cross) * whiten_b;
  const bool tall = cross.rows() > cross.cols();
  SingularPairs pairs = singular_pairs(tall ? Matrix(cross.transpose()) : cross);
  if (tall) pairs.left.swap(pairs.right);
  result.correlations = std::move(pairs.values);
  result.a.directions = table_of(whiten_a * pairs.left);
  result.b.directions = table_of(whiten_b * pairs.right);
  return result;
}

Residuals residuals(const Views& table, const Views& given) {
  const Views both = columns::joined(given, table);
  const std::vector<double> means = means_of(both);
  const Matrix joint = covariance_about(both, means);
  const Matrix whiten = whitener(joint.topLeftCorner(width(given), width(given)), 0);
  const Matrix cross = joint.topRightCorner(width(given), width(table));
  const Matrix slopes = whiten * Matrix(whiten.transpose() * cross);
  const Projection fit{{means.begin(), means.begin() + width(given)}, table_of(slopes), 0};

  Residuals result{{}, static_cast<std::size_t>(whiten.cols())};
  for (std::size_t column = 0; column < table.size(); ++column) {
    const Values values = table[column];
    const Index in_both = width(given) + static_cast<Index>(column);
    std::vector<double> rest =
        given.empty() ? std::vector<double>(values.size()) : fit.variate(given, column);
    double squares = 0;
    for (std::size_t row = 0; row < rest.size(); ++row) {
      rest[row] = values[row] - means[in_both] - rest[row];
      squares += rest[row] * rest[row];
    }
    if (squares / static_cast<double>(rest.size()) < least_variance * joint(in_both, in_both)) {
      std::ranges::fill(rest, 0.0);
    }
    result.table.push_back(std::move(rest));
  }
  return result;
}

}  // namespace leaklab::linear
