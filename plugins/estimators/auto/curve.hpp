// For two continuous columns that lie close to one smooth curve, where neighbour counts run out:
// I = h(Y) - h(Y | X), with Y predicted from its neighbours in X by a local parabola that never
// sees the row itself. Both entropies come from spacings (Vasicek 1976). A poor prediction can
// only lower the value.
#pragma once

#include "candidate.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

// The differential entropy. A tie is an atom, which has none, so a spacing of zero gives nothing.
std::optional<double> spacing_entropy(std::vector<double> values, double least_spacing);

MaybeCandidate curve_candidate(const Variable& x, const Variable& y);

}  // namespace leaklab::automatic
