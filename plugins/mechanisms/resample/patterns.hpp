// The few patterns of a two-way table that stand out from its sampling noise: the leading axes of
// its correspondence analysis. The rest of the table has most of its freedom and little of its
// dependence, so a model that follows the rest mostly learns which rows it was fitted on.
#pragma once

#include "linear/matrix.hpp"

namespace leaklab::resample {

std::vector<double> row_sums(const linear::Matrix& counts);

class Patterns {
 public:
  // A pattern counts if it is `min_signal` times as strong as the strongest between independent
  // columns, or is nearly a rule. A trend always counts, along the first so many rows and columns,
  // which are ordered.
  Patterns(const linear::Matrix& counts, std::size_t ordered_rows, std::size_t ordered_columns,
           double min_signal);

  // What is left of a table of weights of that shape, once each symbol of either side has its own
  // weight for each pattern of the other. This is an orthogonal projection.
  linear::Matrix rest_of(std::span<const double> weights) const;
  // About the projection's diagonal.
  double share_of_rest(std::size_t row, std::size_t column) const;
  bool leave_a_rest() const;

 private:
  linear::Matrix of_rows_;  // orthonormal scores for the symbols, of which the first is constant
  linear::Matrix of_columns_;
  linear::Matrix joint_trend_;  // of two ordered sides, as a unit table; else empty
};

}  // namespace leaklab::resample
