// Neighbour search in the plane. The points are cut into strips by their rank in x and sorted by y
// inside each, so the two sorts that the margins need anyway are nearly the whole index.
#pragma once

#include <optional>
#include <vector>

#include "neighbours/space.hpp"

namespace leaklab::neighbours {

// For each row, the distance to its k-th nearest other row. Needs more than k rows. Gives nothing
// where a tree is faster: for a large k, or when a trial on a few rows meets long scans, as heavy
// ties and unequal scales cause.
std::optional<std::vector<double>> kth_distances_in_strips(Axis& x, Axis& y, std::size_t k,
                                                           const Workers& workers);

}  // namespace leaklab::neighbours
