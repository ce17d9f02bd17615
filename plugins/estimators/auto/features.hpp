// What the network reads of one side.
#pragma once

#include <span>

#include "links.hpp"
#include "numerics.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

struct Features {
  // Normal scores, values, indicators of categories and of heavy ties, and profiles.
  Matrix linear;
  // Squares of the numbers, which feed only the hidden layers.
  Matrix curved;
};

// `training` is 1 for the rows that may be learned from and 0 for the rest.
Features features_of(const Columns& side, const Columns& other, const Links& links,
                     std::span<const double> training);

}  // namespace leaklab::automatic
