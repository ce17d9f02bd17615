// What a leakage is about: the secret as it was judged, which may be less than the secret itself.
#pragma once

#include "stages/rows.hpp"

namespace leaklab::host {

// Of a table. `exact` is the secret before any binning, or has no columns.
Subject subject_of_table(FrameView secret, FrameView exact);

Subject subject_of_draw(FrameView secret);

// The columns of `exact` that have more values than their namesakes in `secret`.
std::vector<std::string> coarsened_columns(FrameView secret, FrameView exact);

// The first column with fewer than two known values; a gap is no value.
std::optional<std::string> constant_column(FrameView secret);

// Why these rows can show no leakage; "" if they can.
std::string constant_secret_text(FrameView secret);

// H(S) under the table's own law; unknown if a column is continuous.
double entropy_of(FrameView secret);

// A release can hide a secret's bin and still give its value away, by telling where in the bin it
// lies. No bound on the bins sees that.
//
// If the secret was judged in bins, warns with an estimate of what leaks about its exact value.
// `release` is of the first rows in the order of `rows`; `unit` is that of the warning.
void warn_of_exact_secret(const Rows& rows, FrameView release, const std::string& unit,
                          const Bench& bench);

}  // namespace leaklab::host
