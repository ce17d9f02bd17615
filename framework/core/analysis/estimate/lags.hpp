// Lines up the rows of a series with earlier ones.
#pragma once

#include "dependent/layout.hpp"
#include "estimate/asker.hpp"

namespace leaklab::host {

// Applies the request's `lag` and `history`, before any gap is marked or its row is left out, so
// that time is not shifted. Only the rows that have all their partners in their own series remain.
void line_up(const EstimateRequest& request, Sides& sides, dependent::Layout& layout);

}  // namespace leaklab::host
