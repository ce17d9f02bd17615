// Vector kernels that search around the points of a strip, a few neighbouring points at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "neighbours/space.hpp"

namespace leaklab::neighbours {

inline constexpr std::size_t most_further_axes = 2;

// Points cut into strips by their rank in x, and sorted by y inside each.
struct StripLayout {
  columns::Values sorted_x;
  std::size_t width = 0;  // points in each strip but the last
  std::size_t strips = 0;
  std::vector<double> x;
  std::vector<double> y;
  columns::Table further;  // other coordinates, which count in distances but guide no search

  // Each strip lies between two sentinels at y = ±∞, which end a scan.
  [[nodiscard]] std::size_t begin(std::size_t strip) const { return strip * (width + 2) + 1; }
  [[nodiscard]] std::size_t end(std::size_t strip) const {
    return begin(strip) + std::min(width, sorted_x.size() - strip * width);
  }
};

// Both fill `out` for the points of one strip from position `first` on, and give the number of
// steps that it took them for each point, summed.
std::size_t scan_for_kth(const StripLayout& layout, std::size_t first, std::size_t k,
                         std::span<double> out);
std::size_t scan_for_counts(const StripLayout& layout, std::size_t first, columns::Values radii,
                            std::span<Count> out);

}  // namespace leaklab::neighbours
