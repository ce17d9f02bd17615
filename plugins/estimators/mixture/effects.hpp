// Many classes against any columns, by a Gaussian law for each class. The laws share a covariance,
// and their means are drawn towards the middle: random effects.
#pragma once

#include "information/finding.hpp"

namespace leaklab::information {

Finding effects_finding(const Levels& classes, const Columns& other, const Folds& folds,
                        Context& context);

}  // namespace leaklab::information
