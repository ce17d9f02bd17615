// Least squares or logistic regression, lightly ridged, with a weight for each category.
#pragma once

#include "learners/task.hpp"

namespace leaklab::learners {

Guesses linear_guesses(const Inputs& inputs, const Variable& label, const Context& context);

// With the ridge that does best in validation. For the test rows it then learns from those too.
Guesses tuned_linear_guesses(const Inputs& inputs, const Variable& label, const Context& context);

}  // namespace leaklab::learners
