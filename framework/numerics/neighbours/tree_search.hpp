// Exact neighbour search in any dimension. The 64 points of a leaf walk the tree together, one to a
// vector lane. In few dimensions the boxes prune nearly all of it; in many they prune nothing, and
// the same walk is a cache-blocked comparison of all pairs.
#pragma once

#include <vector>

#include "neighbours/tree.hpp"

namespace leaklab::neighbours {

struct Nearest {
  std::vector<double> kth_distance;  // for each row
  std::vector<Row> rows;             // if asked for, the k nearest of each row in turn
};

// Needs more than k points.
Nearest nearest_in_tree(const Tree& tree, std::size_t k, bool with_rows, const Workers& workers);

// For each row, the count at its own radius.
std::vector<Count> count_in_tree(const Tree& tree, columns::Values radii, const Workers& workers);

}  // namespace leaklab::neighbours
