// The vector kernel of counts in one dimension, which settles most of them with one look.
#pragma once

#include <span>

#include "neighbours/space.hpp"

namespace leaklab::neighbours {

// Cells of equal width over sorted values, and the position at which each starts.
struct LineCells {
  columns::Values line;
  std::vector<Row> starts;
  double low = 0;
  double scale = 0;
  double last = 0;

  [[nodiscard]] Row of(double value) const {
    return static_cast<Row>(
        static_cast<std::int32_t>(std::min(std::max((value - low) * scale, 0.0), last)));
  }
};

// Finds the reaches around the values from position `first` on, where each end of the range lies
// among the first few values of its cell. Adds the indices of the other radii, unless negative, to
// `open`.
void glance_at_line(const LineCells& cells, std::size_t first, columns::Values radii,
                    std::span<Reach> reaches, std::vector<Row>& open);

}  // namespace leaklab::neighbours
