// The product of large matrices with the processor's widest vectors. Eigen chooses its instructions
// when it is compiled, and so would be held to the oldest processor.
#pragma once

#include "linear/matrix.hpp"

namespace leaklab::linear {

// A matrix or its transpose, borrowed.
struct Strided {
  const double* values;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_step;
  std::size_t column_step;
};

// With `lower_half`, entries above the diagonal may be left out.
void add_product(const Strided& left, const Strided& right, bool lower_half, Matrix& sum);

}  // namespace leaklab::linear
