// Undoes a linear mixing of non-Gaussian columns, which ranks taken column by column would only
// tangle further. The map is one-to-one, so it keeps the information.
#pragma once

#include "information/variable.hpp"

namespace leaklab::information {

// The independent components; none unless they explain the side better than its Gaussian copula.
std::vector<Variable> unmixed(const Columns& side);

}  // namespace leaklab::information
