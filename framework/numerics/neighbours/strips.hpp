// Neighbour search in the plane, or a few more dimensions. The points are cut into strips by their
// rank in x and sorted by y inside each, so the two sorts that the margins need anyway are nearly
// the whole index.
#pragma once

#include <optional>
#include <vector>

#include "neighbours/strip_scan.hpp"

namespace leaklab::neighbours {

// Both searches first try a few rows, and give nothing if those meet long scans. Heavy ties,
// unequal scales and a large k cause such scans, and a tree is then faster.
class Strips {
 public:
  // Borrows the values of `x`. Needs more than k rows.
  Strips(const columns::Sorted& x, const columns::Sorted& y, const columns::Views& further,
         std::size_t k);

  // For each row, the distance to its k-th nearest other row.
  [[nodiscard]] std::optional<std::vector<double>> kth_distances(const Workers& workers) const;

  // For each row, the count at its own radius. Only in the plane.
  [[nodiscard]] std::optional<std::vector<Count>> count(columns::Values radii,
                                                        const Workers& workers) const;

 private:
  // Gives what scan(first, out) finds for each row, or nothing if the trial is slow.
  template <class Result, class Scan>
  std::optional<std::vector<Result>> scan_all(const Workers& workers, Scan scan) const;

  std::size_t k_;
  StripLayout layout_;
  std::vector<Row> rows_;  // for each position of the layout
};

}  // namespace leaklab::neighbours
