// The law of one column's symbol given earlier ones: a multinomial logit with a weight for each
// pair of symbols. At its optimum every two-way table with a parent is the real one, less what the
// prior takes for noise.
#pragma once

#include <leaklab/context.hpp>

#include "linear/matrix.hpp"
#include "scale.hpp"

namespace leaklab::resample {

struct Variable {
  Symbols symbols{};
  std::size_t count = 0;
  std::size_t ordered = 0;  // the first so many symbols are the bins of a number
};

struct Blur {
  double min_signal = 5;  // see Patterns; 0 learns whole tables
  double smoothing = 0;   // added to the prior's precision, for each thousand entries of a table
};

// The counts of each pair of symbols. Symbols from `count` on are left out.
linear::Matrix table_of(const Variable& first, const Variable& second);

// The mean square contingency of that table, less what chance gives.
double association(const Variable& first, const Variable& second);

// Gives [feature][symbol]: feature 0 is constant, and each parent's symbols follow. Rows whose
// symbol is `child.count` or more are left out.
std::vector<double> fit_logit(const Variable& child, const std::vector<const Variable*>& parents,
                              const Blur& blur, const Context& context);

}  // namespace leaklab::resample
