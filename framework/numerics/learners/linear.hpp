// Least squares or logistic regression, lightly ridged, with a weight for each category.
#pragma once

#include "learners/task.hpp"

namespace leaklab::learners {

Guesses linear_guesses(const Inputs& inputs, const Variable& label, const Context& context);

}  // namespace leaklab::learners
