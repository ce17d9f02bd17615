// Splits a problem by its discrete part: the categories, and which numbers sit on a heavy tie such
// as zero. With Z that part of A and W that of B, the chain rule gives
//
//   I(A;B) ≥ I(Z;W) + Σ p(z, w) I(A;B | z, w),
//
// and within a stratum the columns are often continuous again.
#pragma once

#include <optional>
#include <vector>

#include "variable.hpp"

namespace leaklab::automatic {

struct Strata {
  Levels a_part;
  Levels b_part;
  // Those with enough rows to estimate from, and columns that vary on both sides.
  std::vector<OwnedProblem> large;
};

// Nothing if there is no discrete part.
std::optional<Strata> strata_of(const Problem& problem);

}  // namespace leaklab::automatic
