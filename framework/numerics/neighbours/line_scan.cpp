#include "neighbours/line_scan.hpp"

#include <array>

#include "simd/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/line_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::neighbours::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr Row window = 8;
constexpr std::size_t batch = 64;
using Doubles = hn::CappedTag<double, window>;

// How many values of a window are below one offset from the centre, and how many at most another.
struct Passed {
  Row below = 0;
  Row within = 0;
};

HWY_INLINE Passed passed(const double* values, double centre, double near, double far) {
  const Doubles doubles;
  Passed count;
  for (std::size_t i = 0; i < window; i += hn::Lanes(doubles)) {
    const auto offsets = hn::Sub(hn::LoadU(doubles, values + i), hn::Set(doubles, centre));
    count.below += hn::CountTrue(doubles, hn::Lt(offsets, hn::Set(doubles, near)));
    count.within += hn::CountTrue(doubles, hn::Le(offsets, hn::Set(doubles, far)));
  }
  return count;
}

// The cells of a batch of centres plus `sign` times their radii, to within rounding.
HWY_INLINE void find_cells(const LineCells& cells, const double* centres, const double* radii,
                           double sign, std::array<std::int32_t, batch>& found) {
  const Doubles doubles;
  const hn::Rebind<std::int32_t, Doubles> integers;
  for (std::size_t i = 0; i < batch; i += hn::Lanes(doubles)) {
    const auto end = hn::MulAdd(hn::LoadU(doubles, radii + i), hn::Set(doubles, sign),
                                hn::LoadU(doubles, centres + i));
    const auto cell =
        hn::Mul(hn::Sub(end, hn::Set(doubles, cells.low)), hn::Set(doubles, cells.scale));
    const auto clamped = hn::Min(hn::Max(cell, hn::Zero(doubles)), hn::Set(doubles, cells.last));
    hn::StoreU(hn::DemoteTo(integers, clamped), integers, &found[i]);
  }
}

}  // namespace

void glance_on_target(const LineCells& cells, std::size_t first, columns::Values radii,
                      std::span<Reach> reaches, std::vector<Row>& open) {
  const double* line = cells.line.data();
  const Row* starts = cells.starts.data();
  const auto last_window = static_cast<Row>(cells.line.size() - window);
  // From one value before the cell, which shows that no earlier one was missed.
  const auto window_at = [&](std::int32_t cell) {
    return std::min(std::max(starts[cell], Row{1}) - 1, last_window);
  };
  std::size_t done = 0;
  for (; done + batch <= radii.size(); done += batch) {
    std::array<std::int32_t, batch> lower;
    std::array<std::int32_t, batch> upper;
    find_cells(cells, line + first + done, &radii[done], -1, lower);
    find_cells(cells, line + first + done, &radii[done], 1, upper);
    for (std::size_t i = 0; i < batch; ++i) {
      const double radius = radii[done + i];
      const double centre = line[first + done + i];
      const Row from = window_at(lower[i]);
      const Row to = window_at(upper[i]);
      const Passed under = passed(line + from, centre, -outer_edge(radius), -inner_edge(radius));
      const Passed over = passed(line + to, centre, inner_edge(radius), outer_edge(radius));
      if (radius > 0 && std::min(under.below, over.below) > 0 &&
          std::max(under.within, over.within) < window) {
        reaches[done + i] = {from + under.below, from + under.within, to + over.below,
                             to + over.within};
      } else if (radius >= 0) {
        open.push_back(static_cast<Row>(done + i));
      }
    }
  }
  for (; done < radii.size(); ++done) {
    if (radii[done] >= 0) open.push_back(static_cast<Row>(done));
  }
}

}  // namespace leaklab::neighbours::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::neighbours {

HWY_EXPORT(glance_on_target);

void glance_at_line(const LineCells& cells, std::size_t first, columns::Values radii,
                    std::span<Reach> reaches, std::vector<Row>& open) {
  HWY_DYNAMIC_DISPATCH(glance_on_target)(cells, first, radii, reaches, open);
}

}  // namespace leaklab::neighbours
#endif
