// A k-d tree whose leaves are blocks of 64 points. It holds each point twice: in single precision
// for the vector kernels, and exactly, for the comparisons that are too close for those to call.
#pragma once

#include <cmath>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "neighbours/blocks.hpp"
#include "neighbours/space.hpp"

namespace leaklab::neighbours {

class Tree {
 public:
  // Node 0 is the root. A node's first child is the node after it.
  struct Node {
    std::size_t first = 0;  // its points are the positions from `first` up to `last`
    std::size_t last = 0;
    std::size_t second_child = 0;  // 0 in a leaf
    std::size_t axis = 0;
    double split = 0;
  };

  struct Extent {
    double nearest = 0;
    double farthest = 0;
  };

  // Needs a column and a row.
  explicit Tree(const columns::Views& axes);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] std::size_t leaves() const { return (size() + block_size - 1) / block_size; }
  [[nodiscard]] const Node& node(std::size_t index) const { return nodes_[index]; }
  [[nodiscard]] Row row(std::size_t position) const { return rows_[position]; }

  [[nodiscard]] std::span<const double> point(std::size_t position) const {
    return {&points_[position * dimensions_], dimensions_};
  }

  // The block whose first point is at `first`, and which of its 64 places hold a point.
  [[nodiscard]] const float* block(std::size_t first) const {
    return blocks_.get() + first * dimensions_;
  }
  [[nodiscard]] Mask occupied(std::size_t first) const {
    return size() - first >= block_size ? ~Mask{0} : (Mask{1} << (size() - first)) - 1;
  }
  [[nodiscard]] const float* rough_box(std::size_t index) const {
    return &rough_boxes_[2 * index * dimensions_];
  }

  // A bound on the error of a single-precision distance of about `radius` from a point. It covers
  // the tolerance for ties too.
  [[nodiscard]] double slack(std::size_t position, double radius) const {
    return 0x1p-21 * (magnitudes_[position] + radius) + 1e-37;
  }

  [[nodiscard]] double distance(std::size_t position, std::size_t other) const {
    double largest = 0;
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      largest = std::max(largest, std::abs(point(position)[axis] - point(other)[axis]));
    }
    return largest;
  }

  // The exact distances from a point to the box of a node.
  [[nodiscard]] Extent extent(std::size_t position, std::size_t index) const;

 private:
  struct Free {
    void operator()(float* memory) const { std::free(memory); }
  };

  void split(const columns::Views& axes, std::size_t first, std::size_t last);
  void fit_boxes();
  void round_to_single(const columns::Views& axes);

  std::size_t dimensions_;
  std::vector<Row> rows_;
  std::vector<Node> nodes_;
  std::vector<double> points_;
  std::vector<double> boxes_;
  std::unique_ptr<float, Free> blocks_;  // aligned, so that no vector straddles two cache lines
  std::vector<float> rough_boxes_;
  std::vector<float> magnitudes_;
};

struct Nearest {
  std::vector<double> kth_distance;  // for each row
  std::vector<Row> rows;             // if asked for, the k nearest of each row in turn
};

// Needs more than k points.
Nearest nearest_in_tree(const Tree& tree, std::size_t k, bool with_rows, const Workers& workers);

// For each row, the count at its own radius.
std::vector<Count> count_in_tree(const Tree& tree, columns::Values radii, const Workers& workers);

}  // namespace leaklab::neighbours
