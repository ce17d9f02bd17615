// Ways to turn a problem into easier ones. Each is explained at the top of its own file.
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

// The independent components of `side` (FastICA; Hyvärinen 1999), or nothing unless they describe
// it clearly better than a Gaussian copula of its own columns does.
std::vector<Variable> unmixed(const Columns& side);

}  // namespace leaklab::automatic
