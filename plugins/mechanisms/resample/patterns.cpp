#include "patterns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leaklab::resample {
namespace {

using linear::Matrix;
using Vector = std::vector<double>;

// The unit vector along what the basis does not span of the scores, as a row; or no row.
Matrix beyond(const Matrix& basis, Vector scores) {
  const double before = linear::dot(scores, scores);
  for (std::size_t k = 0; k < basis.rows(); ++k) {
    const double along = linear::dot(basis[k], scores);
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] -= along * basis[k][i];
  }
  const double after = linear::dot(scores, scores);
  Matrix unit;
  if (after <= 1e-9 * before) return unit;
  unit.append(scores);
  unit.scale(1 / std::sqrt(after));
  return unit;
}

Matrix trend_beyond(const Matrix& basis, std::size_t ordered) {
  Vector scores(basis.columns());
  for (std::size_t i = 0; i < ordered; ++i) {
    scores[i] = static_cast<double>((2 * i) + 1) - static_cast<double>(ordered);
  }
  return beyond(basis, std::move(scores));
}

Matrix scores_of(const Matrix& axes, const Vector& margin) {
  Matrix basis = beyond({}, Vector(margin.size(), 1));
  for (std::size_t k = 0; k < axes.rows(); ++k) {
    Vector scores(margin.size());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (margin[i] > 0) scores[i] = axes[k][i] / std::sqrt(margin[i]);
    }
    basis.append(beyond(basis, std::move(scores)));
  }
  return basis;
}

// The left and the right singular vectors, of any length, whose values are over `least`.
std::pair<Matrix, Matrix> axes_of(const Matrix& table, double least) {
  const bool wide = table.rows() <= table.columns();
  const Matrix flat = wide ? table : linear::transpose(table);
  const linear::Spectrum found = linear::spectrum(linear::gram(flat));
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(found.values, [&](double value) { return value > least * least; }));
  if (count == 0) return {};
  const Matrix shorter = found.vectors.block(0, 0, count, flat.rows());
  const Matrix longer = linear::product(shorter, flat);
  return wide ? std::pair(shorter, longer) : std::pair(longer, shorter);
}

double leverage(const Matrix& basis, std::size_t place) {
  double sum = 0;
  for (std::size_t k = 0; k < basis.rows(); ++k) sum += basis[k][place] * basis[k][place];
  return std::min(sum, 1.0);
}

}  // namespace

Vector row_sums(const Matrix& counts) {
  Vector sums(counts.rows());
  for (std::size_t row = 0; row < sums.size(); ++row) {
    sums[row] = std::accumulate(counts[row].begin(), counts[row].end(), 0.0);
  }
  return sums;
}

Patterns::Patterns(const Matrix& counts, std::size_t ordered_rows, std::size_t ordered_columns,
                   double min_signal) {
  const Vector rows = row_sums(counts);
  const Vector columns = row_sums(linear::transpose(counts));
  const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
  Matrix residuals = counts;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (rows[i] == 0 || columns[j] == 0) continue;
      const double expected = rows[i] * columns[j] / total;
      residuals[i][j] = (counts[i][j] - expected) / std::sqrt(expected);
    }
  }
  // Between independent columns, the largest singular value is near the sum of these roots.
  const double chance = std::sqrt(static_cast<double>(rows.size() - 1)) +
                        std::sqrt(static_cast<double>(columns.size() - 1));
  // A singular value is a correlation times the root of the total, so between columns of many
  // levels not even a rule, such as that a town lies in one state, could reach the usual mark.
  const double near_rule = std::max(0.8 * std::sqrt(total), 1.5 * chance);
  const double least = std::min(min_signal * chance, near_rule);
  const auto [of_rows, of_columns] = axes_of(residuals, least);
  of_rows_ = scores_of(of_rows, rows);
  of_columns_ = scores_of(of_columns, columns);
  const Matrix down = trend_beyond(of_rows_, ordered_rows);
  const Matrix across = trend_beyond(of_columns_, ordered_columns);
  if (ordered_rows < 2 || ordered_columns < 2) {
    of_rows_.append(down);
    of_columns_.append(across);
  } else if (down.rows() > 0 && across.rows() > 0) {
    joint_trend_ = linear::product(linear::transpose(down), across);
  }
}

Matrix Patterns::rest_of(std::span<const double> weights) const {
  Matrix rest(of_rows_.columns(), of_columns_.columns());
  std::ranges::copy(weights, rest.values().begin());
  rest.add(linear::product(linear::transpose(of_rows_), linear::product(of_rows_, rest)), -1);
  rest.add(linear::product(linear::row_products(rest, of_columns_), of_columns_), -1);
  if (joint_trend_.rows() > 0) {
    rest.add(joint_trend_, -linear::dot(joint_trend_.values(), rest.values()));
  }
  return rest;
}

bool Patterns::leave_a_rest() const {
  return of_rows_.rows() < of_rows_.columns() && of_columns_.rows() < of_columns_.columns();
}

double Patterns::share_of_rest(std::size_t row, std::size_t column) const {
  return (1 - leverage(of_rows_, row)) * (1 - leverage(of_columns_, column));
}

}  // namespace leaklab::resample
