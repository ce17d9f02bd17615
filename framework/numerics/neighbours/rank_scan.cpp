#include "neighbours/rank_scan.hpp"

#include <array>

#include "neighbours/line.hpp"
#include "simd/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/rank_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::neighbours::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<std::int16_t, 32>;
using Vector = hn::Vec<Shorts>;

// With the sums wrapping round, one signed comparison tests both ends.
HWY_INLINE hn::Mask<Shorts> between(Vector positions, Row first, Row end) {
  const auto all = [](Row value)
                       HWY_ATTR { return hn::Set(Shorts(), static_cast<std::int16_t>(value)); };
  return hn::Lt(hn::Add(positions, all(0x8000U - first)), all(0x8000U + end - first));
}

// `positions` has those on each axis in the order of the last, and a vector's worth more.
template <std::size_t Axes>
HWY_INLINE Count count_around(const std::array<const std::int16_t*, Axes>& positions,
                              const std::array<Reach, Axes>& reaches) {
  const Shorts shorts;
  Vector inside = hn::Zero(shorts);
  Vector within = inside;
  for (std::size_t at = reaches.back().outer_first; at < reaches.back().outer_end;
       at += hn::Lanes(shorts)) {
    auto inner = hn::Eq(inside, inside);
    auto outer = inner;
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      const Vector own = hn::LoadU(shorts, positions[axis] + at);
      inner = hn::And(inner, between(own, reaches[axis].inner_first, reaches[axis].inner_end));
      outer = hn::And(outer, between(own, reaches[axis].outer_first, reaches[axis].outer_end));
    }
    inside = hn::Sub(inside, hn::VecFromMask(shorts, inner));
    within = hn::Sub(within, hn::VecFromMask(shorts, outer));
  }
  // Both sums at once, in the halves of 32-bit lanes; neither can carry.
  const hn::Repartition<std::uint32_t, Shorts> words;
  const Vector shell = hn::Sub(within, inside);
  const auto both = hn::Add(hn::BitCast(words, hn::InterleaveLower(shorts, inside, shell)),
                            hn::BitCast(words, hn::InterleaveUpper(shorts, inside, shell)));
  const std::uint32_t sums = hn::GetLane(hn::SumOfLanes(words, both));
  return {sums & 0xffffU, sums >> 16U};
}

template <std::size_t Axes>
void scan_ranks(std::span<Axis* const> axes, std::span<const std::vector<std::int16_t>> positions,
                columns::Values radii, std::size_t first, std::span<Count> counts) {
  std::array<const std::int16_t*, Axes> starts{};
  for (std::size_t axis = 0; axis < Axes; ++axis) starts[axis] = positions[axis].data();
  for (std::size_t row = first; row < first + counts.size(); ++row) {
    if (radii[row] < 0) continue;
    std::array<Reach, Axes> reaches;
    for (std::size_t axis = 0; axis < Axes; ++axis) reaches[axis] = axes[axis]->reaches[row];
    counts[row - first] = without_self(count_around(starts, reaches), radii[row]);
  }
}

}  // namespace

void ranks_on_target(std::span<Axis* const> axes,
                     std::span<const std::vector<std::int16_t>> positions, columns::Values radii,
                     std::size_t first, std::span<Count> counts) {
  constexpr std::array kernels{&scan_ranks<2>, &scan_ranks<3>, &scan_ranks<4>};
  kernels.at(axes.size() - 2)(axes, positions, radii, first, counts);
}

}  // namespace leaklab::neighbours::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::neighbours {

HWY_EXPORT(ranks_on_target);

std::optional<std::vector<Count>> count_by_ranks(std::span<Axis* const> axes, columns::Values radii,
                                                 const Workers& workers) {
  constexpr std::size_t most_rows = 0x7fff;
  constexpr std::size_t longest_mean_scan = 2000;
  constexpr std::size_t most_lanes = 32;
  const std::size_t rows = radii.size();
  if (axes.size() < 2 || axes.size() > 4 || rows > most_rows) return std::nullopt;
  std::size_t scanned = 0;
  for (const Reach reach : reaches_on_line(*axes.back(), radii, workers))
    scanned += reach.outer_end - reach.outer_first;
  if (scanned > longest_mean_scan * rows) return std::nullopt;

  const std::vector<Row>& order = axes.back()->sorted().rows;
  std::vector<std::vector<std::int16_t>> positions;
  std::vector<std::int16_t> by_row(rows);
  for (Axis* axis : axes) {
    reaches_on_line(*axis, radii, workers);
    std::int16_t next = 0;
    for (const Row row : axis->sorted().rows) by_row[row] = next++;
    std::vector<std::int16_t>& own = positions.emplace_back(rows + most_lanes, next);
    for (std::size_t i = 0; i < rows; ++i) own[i] = by_row[order[i]];
  }
  std::vector<Count> counts(rows);
  workers.for_chunks(rows, 2048, [&](std::size_t first, std::size_t last) {
    HWY_DYNAMIC_DISPATCH(ranks_on_target)(axes, positions, radii, first,
                                          std::span(counts).subspan(first, last - first));
  });
  return counts;
}

}  // namespace leaklab::neighbours
#endif
