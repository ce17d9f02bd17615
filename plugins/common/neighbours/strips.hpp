// Neighbour search in the plane. The points are cut into strips by their rank in x and sorted by y
// inside each, so the two sorts that the margins need anyway are nearly the whole index.
#pragma once

#include <optional>
#include <vector>

#include "neighbours/space.hpp"

namespace leaklab::neighbours {

// Both searches first try a few rows, and give nothing if those meet long scans. Heavy ties,
// unequal scales and a large k cause such scans, and a tree is then faster.
class Strips {
 public:
  // Borrows the values of `x`. Needs more than k rows.
  Strips(const columns::Sorted& x, const columns::Sorted& y, std::size_t k);

  // For each row, the distance to its k-th nearest other row.
  [[nodiscard]] std::optional<std::vector<double>> kth_distances(const Workers& workers) const;

  // For each row, the count at its own radius.
  [[nodiscard]] std::optional<std::vector<Count>> count(columns::Values radii,
                                                        const Workers& workers) const;

 private:
  struct Point {
    double x = 0;
    double y = 0;
  };
  class Walk;

  // Each strip lies between two sentinels at y = ±∞, which end a scan.
  [[nodiscard]] std::size_t begin(std::size_t strip) const { return strip * (width_ + 2) + 1; }
  [[nodiscard]] std::size_t end(std::size_t strip) const {
    return begin(strip) + std::min(width_, x_.size() - strip * width_);
  }

  // Gives search(walk, position) for each row, or nothing if the trial is slow.
  template <class Result, class Search>
  std::optional<std::vector<Result>> search_all(const Workers& workers, Search search) const;

  template <std::size_t Slots>
  std::optional<std::vector<double>> kth_distances_with(const Workers& workers) const;

  columns::Values x_;
  std::size_t k_;
  std::size_t width_;
  std::size_t count_;
  std::vector<Point> points_;
  std::vector<Row> rows_;
};

}  // namespace leaklab::neighbours
