// The `ksg` estimator on normal scores, borrowed from the host.
#pragma once

#include <cstddef>
#include <leaklab/context.hpp>

#include "candidate.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

// Whether there are few enough columns for neighbours to be near, and nearly every row shares its
// categories with `k` others. Rows that do not would make the value too high.
bool suits_neighbours(const Problem& problem, std::size_t k);

// Nothing if `ksg` is not installed, which is then noted, or does not apply.
MaybeCandidate neighbour_candidate(const Problem& problem, std::size_t k, Context& context);

}  // namespace leaklab::automatic
