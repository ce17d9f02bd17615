// Rows of one block can lie in a clump, which spacings would take for a peak of the density.
#pragma once

#include "information/problem.hpp"

namespace leaklab::information {

// -ln of the density at each value, by a kernel estimate from the other folds alone.
Terms held_out_surprises(std::span<const double> values, const Folds& folds);

}  // namespace leaklab::information
