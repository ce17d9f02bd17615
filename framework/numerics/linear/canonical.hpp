// Covariance and canonical correlation analysis.
#pragma once

#include <vector>

#include "columns/column.hpp"
#include "linear/matrix.hpp"

namespace leaklab::linear {

// The sample covariance with divisor n: element [i][j] is that of columns i and j.
Matrix covariance(const columns::Views& table);

// Row k of `a` and of `b` give two projections of unit variance with correlation `correlations[k]`;
// further rows complete each side's whitening. Directions without variance are left out, and so are
// correlations too small to have a direction.
struct Axes {
  std::vector<double> correlations;
  Matrix a;
  Matrix b;
  double log_determinant = 0;  // of A's covariance times that of B's
};

// `covariance` is of A's `a_size` features followed by B's, all of about unit scale.
Axes canonical_axes(const Matrix& covariance, std::size_t a_size, double ridge);

// One side of a canonical analysis.
struct Projection {
  std::vector<double> means;  // one for each column
  Matrix directions;          // for each canonical pair, a weight for each column
  std::size_t rank = 0;       // how many of the columns are linearly independent

  // The canonical variate of `pair` on these rows, which need not be those of the fit.
  [[nodiscard]] std::vector<double> variate(const columns::Views& table, std::size_t pair) const;
};

struct Canonical {
  std::vector<double> correlations;  // descending, in [0, 1]; as many as the smaller rank
  Projection a;
  Projection b;
};

// Finds the pairs of unit-variance combinations of `a` and of `b` that correlate most (Hotelling
// 1936). Constant and collinear columns only lower the rank. `ridge` is added to the diagonal of
// each side's correlation matrix. Standardise columns whose squares could overflow.
Canonical canonical_analysis(const columns::Views& a, const columns::Views& b, double ridge = 0);

struct Residuals {
  columns::Table table;
  std::size_t given_rank = 0;
};

// What least squares on `given` and a constant leaves of each column. The covariance of the result
// is the partial covariance. A column that `given` explains fully becomes exactly zero.
Residuals residuals(const columns::Views& table, const columns::Views& given);

}  // namespace leaklab::linear
