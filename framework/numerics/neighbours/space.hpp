// The vocabulary of neighbour search. Every distance is in the maximum norm.
#pragma once

#include <algorithm>
#include <functional>
#include <leaklab/parallel.hpp>
#include <optional>

#include "columns/order.hpp"

namespace leaklab::neighbours {

using columns::Row;

// The positions, among the sorted values of one axis, that are around one of them, itself included.
struct Reach {
  Row outer_first = 0;
  Row inner_first = 0;
  Row inner_end = 0;
  Row outer_end = 0;
};

// One coordinate of the points, at most 10³⁰ in size. It is sorted once, if a search asks.
class Axis {
 public:
  explicit Axis(columns::Values values) : values_(values) {}

  [[nodiscard]] columns::Values values() const { return values_; }

  const columns::Sorted& sorted() {
    if (!sorted_) sorted_ = columns::sorted(values_);
    return *sorted_;
  }

  // The last that were found, since the margins of one estimate are all counted at the same radii.
  std::vector<double> radii;
  std::vector<Reach> reaches;

 private:
  columns::Values values_;
  std::optional<columns::Sorted> sorted_;
};

// Distances that agree to this share are tied. Scaling a column of whole numbers makes its equal
// gaps differ in their last bits, and an estimate must not depend on those.
inline constexpr double tie_tolerance = 1e-9;

inline double inner_edge(double radius) { return radius * (1 - tie_tolerance); }
inline double outer_edge(double radius) { return radius * (1 + tie_tolerance); }

// A radius that asks for no count.
inline constexpr double no_radius = -1;

// The other points around one point.
struct Count {
  Row inside = 0;  // nearer than the inner edge
  Row shell = 0;   // from the inner edge to the outer edge, both included

  [[nodiscard]] Row total() const { return inside + shell; }
  bool operator==(const Count&) const = default;
};

// A search finds the point itself too, at distance 0.
inline Count without_self(Count count, double radius) {
  --(radius > 0 ? count.inside : count.shell);
  return count;
}

inline Count count_within(Reach reach, double radius) {
  if (radius < 0) return {};
  const Row inside = reach.inner_end - reach.inner_first;
  return without_self({inside, reach.outer_end - reach.outer_first - inside}, radius);
}

struct Workers {
  std::size_t threads = 1;
  std::function<void()> before_chunk = [] {};  // may throw, to cancel the search

  // Calls task(first, last) on consecutive ranges that cover 0 .. count.
  void for_chunks(std::size_t count, std::size_t chunk,
                  const std::function<void(std::size_t, std::size_t)>& task) const {
    parallel_for((count + chunk - 1) / chunk, threads, [&](std::size_t index) {
      before_chunk();
      task(index * chunk, std::min(count, (index + 1) * chunk));
    });
  }
};

}  // namespace leaklab::neighbours
