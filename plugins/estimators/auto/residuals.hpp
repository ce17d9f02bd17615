// Taking a function of the given columns from a side leaves the conditional information as it is.
// What remains has little to do with them, so there is little to subtract, and little to err in.
#pragma once

#include <leaklab/context.hpp>

#include "information/problem.hpp"

namespace leaklab::information {

struct Residuals {
  // Without the columns that the given ones settle, so either may be empty.
  std::vector<Variable> a;
  std::vector<Variable> b;
  double shared_error = 0;   // the correlation that the two sides' fits could make by erring alike
  double largest_error = 0;  // as a share of a residual's variance
};

// None unless the sides are a few numbers, and the given columns predict one of them.
std::optional<Residuals> residuals_of(const Problem& problem, const Columns& given,
                                      const Context& context);

}  // namespace leaklab::information
