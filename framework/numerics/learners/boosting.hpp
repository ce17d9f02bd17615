// Gradient-boosted trees (Friedman 2001), stopped when the validation rows no longer gain.
#pragma once

#include "learners/tree.hpp"

namespace leaklab::learners {

Guesses boosted_guesses(const Bins& bins, const Variable& label, const Context& context);

}  // namespace leaklab::learners
