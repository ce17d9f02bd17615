// Searches for the setting that just stays within a budget, and confirms it on other draws.
//
// A setting that fails its confirmation is tightened and tried again. Each try could pass wrongly,
// so the tries share the one chance of error that the judge's confidence allows.
#pragma once

#include "stages/fit.hpp"

namespace leaklab::host {

// Fills in all of `fitted` but its judged rows. `fits` says whether the mechanism itself learns.
void tune(const Entry& entry, const Rows& rows, bool fits, const Bench& bench, Fitted& fitted);

}  // namespace leaklab::host
