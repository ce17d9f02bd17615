// Cuts the space of rows into boxes, in the manner of Mondrian (LeFevre, DeWitt and Ramakrishnan
// 2006). Every row falls into one, whether or not it or its categories were seen in the fit.
#pragma once

#include <functional>
#include <leaklab/frame.hpp>
#include <span>
#include <vector>

#include "columns/column.hpp"

namespace leaklab::recoding {

using columns::Row;

struct Node {
  std::size_t low = 0;  // the child of the low side, followed by the other; 0 in a leaf
  std::size_t box = 0;  // of a leaf
  std::size_t column = 0;
  double threshold = 0;             // numbers up to it are low
  std::vector<double> low_codes{};  // ascending; unknown categories join the larger, high side
  std::vector<bool> low_by_code{};  // the same as a table that ends in false, or empty

  // Spares `is_low` its search, unless the table would be far larger than the list.
  void tabulate();
  bool is_low(double value) const;
};

// The root comes first, and children after their parent.
using Tree = std::vector<Node>;

// The box of each row.
std::vector<std::size_t> boxes_of(const Tree& tree, FrameView data);

struct Turn {
  std::size_t node;
  bool low;
};

struct Box {
  std::vector<Row> rows;  // of the fit
  std::vector<Turn> path{};
};

struct Partition {
  Tree tree;
  std::vector<Box> boxes;
};

using Allowed = std::function<bool(std::span<const Row>)>;

// Halves the fullest box along its widest column, as long as both halves are `allowed`. With boxes
// to spare and no other limit, each different row ends in a box of its own.
Partition partition(FrameView data, std::size_t most_boxes, const Allowed& allowed = {});

}  // namespace leaklab::recoding
