// Counts in a few dimensions, by ranks: a point is within a radius just if its position on every
// axis is within the reach there. Positions take 16 bits, so a vector compares many, and exactly.
#pragma once

#include <span>

#include "neighbours/space.hpp"

namespace leaklab::neighbours {

// For each row, the count at its own radius. It scans the reach on the last axis, and gives nothing
// where that is so long, or the axes or rows so many, that a tree is faster.
std::optional<std::vector<Count>> count_by_ranks(std::span<Axis* const> axes, columns::Values radii,
                                                 const Workers& workers);

}  // namespace leaklab::neighbours
