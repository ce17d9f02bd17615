// Undoes a linear mixing of non-Gaussian columns, which ranks taken column by column would only
// tangle further. The map is one-to-one, so it keeps the information.
#pragma once

#include <vector>

#include "variable.hpp"

namespace leaklab::automatic {

// The independent components of `side` (FastICA; Hyvärinen 1999), or nothing unless they describe
// it clearly better than a Gaussian copula of its own columns does.
std::vector<Variable> unmixed(const Columns& side);

}  // namespace leaklab::automatic
