// Neighbour search in one dimension, by sweeps over the sorted values.
#pragma once

#include <vector>

#include "neighbours/space.hpp"

namespace leaklab::neighbours {

// For each row, the distance to its k-th nearest other row. Needs more than k rows.
std::vector<double> kth_distances_on_line(const columns::Sorted& line, std::size_t k);

// For each row, the reach or the count at its own radius.
const std::vector<Reach>& reaches_on_line(Axis& axis, columns::Values radii,
                                          const Workers& workers);
std::vector<Count> count_on_line(Axis& axis, columns::Values radii, const Workers& workers);

}  // namespace leaklab::neighbours
