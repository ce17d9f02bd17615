// `apply` verifies nothing, so it must not run another mechanism than the one that was verified.
// Each of these throws BadInput where it would.
#pragma once

#include "apply/recipe.hpp"
#include "release/saved_fit.hpp"

namespace leaklab::host {

// The code of a step that is not bundled is as it was at the fit.
void require_same_code(const Recipe& recipe, const Bench& bench);

// What a step takes from the rows that `prepare` shows it is in its saved state.
void require_all_saved(const Recipe& recipe, const LoadedSource& source, const Fitted& fitted,
                       const Bench& bench);

// No category that the fit never saw becomes a possible answer for other rows. One that passes
// untouched draws a warning.
void check_new_categories(const std::vector<FitColumn>& at_the_fit, const Fitted& fitted,
                          const Bench& bench);

}  // namespace leaklab::host
