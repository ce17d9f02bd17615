// The learners of a label, and their blend.
#pragma once

#include "information/finding.hpp"

namespace leaklab::information {

// Its terms are ln q(class | side) - ln q(class).
Finding label_finding(const Columns& side, const Levels& classes, const Folds& folds,
                      Context& context);

}  // namespace leaklab::information
