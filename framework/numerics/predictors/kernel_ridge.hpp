// Regression by a Gaussian process with a length scale for each input (Rasmussen and Williams
// 2006). The scales are those of greatest likelihood on a few hundred rows. Many rows are then
// fitted through a few hundred centres, so that the time is linear in them.
#pragma once

#include <leaklab/context.hpp>

#include "linear/matrix.hpp"

namespace leaklab::predictors {

// Predicts the centred targets on all rows from those in `training`. Inputs are standardised.
linear::Matrix kernel_ridge(const linear::Matrix& inputs, const linear::Matrix& targets,
                            std::span<const std::size_t> training, const Context& context);

}  // namespace leaklab::predictors
