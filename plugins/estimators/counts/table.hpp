// Information from a table of counts.
//
// A well-filled table gets the plug-in value with the Miller-Madow correction. In a sparse one that
// is far too high, so each cell's term is replaced by its posterior mean under a prior on the odds
// ratio that is itself fitted to the table.
#pragma once

#include <leaklab/random.hpp>

#include "information/variable.hpp"

namespace leaklab::information {

struct TableEstimate {
  double value = 0;
  double noise = 0;
  bool dependent = true;  // false if a sparse table is like its shuffles
};

TableEstimate table_estimate(const Levels& a, const Levels& b, Random& random);

// Levels seen once become one, which can only lose information.
Levels pool_singletons(const Levels& levels);

}  // namespace leaklab::information
