// A release can hide a secret's bin and still give its value away, by telling where in the bin it
// lies. No bound on the bins sees that.
#pragma once

#include "stages/rows.hpp"

namespace leaklab::host {

// If the secret was judged in bins, warns with an estimate of what leaks about its exact value.
// `release` is of the first rows in the order of `rows`; `unit` is that of the warning.
void warn_of_exact_secret(const Rows& rows, FrameView release, const std::string& unit,
                          const Bench& bench);

}  // namespace leaklab::host
