// Splits rows into strata of similar data, so that one row of each can stand for the rest. Any
// split keeps the bounds valid; a good one makes them tight.
#pragma once

#include <leaklab/frame.hpp>

#include "columns/groups.hpp"

namespace leaklab::bracket {

// Refines `classes` into at most `wanted` strata, or as many as there are classes. The stratum with
// the largest scatter is halved along its widest column; equal rows are never parted. Strata are
// numbered class by class.
columns::Groups stratify(FrameView data, const columns::Groups& classes, std::size_t wanted);

}  // namespace leaklab::bracket
