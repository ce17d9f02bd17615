// The law of one column's symbol given earlier ones: a multinomial logit with a weight for each
// pair of symbols. At its optimum every two-way table with a parent is the real one, less what the
// prior takes for noise.
#pragma once

#include <leaklab/context.hpp>

#include "scale.hpp"

namespace leaklab::resample {

struct Variable {
  Symbols symbols{};
  std::size_t count = 0;
  std::size_t ordered = 0;  // the first so many symbols are the bins of a number
};

// The mean square contingency, less what chance gives. Symbols from `count` on are left out.
double association(const Variable& first, const Variable& second);

// Gives [feature][symbol]: feature 0 is constant, and each parent's symbols follow. Rows whose
// symbol is `child.count` or more are left out. `smoothing` is added to the precision of the prior,
// for each thousand entries of a two-way table.
std::vector<double> fit_logit(const Variable& child, const std::vector<const Variable*>& parents,
                              double smoothing, const Context& context);

}  // namespace leaklab::resample
