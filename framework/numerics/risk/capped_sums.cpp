#include "risk/capped_sums.hpp"

#include "simd/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "risk/capped_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::risk::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE hn::Vec<Tag> add_capped(Tag tag, hn::Vec<Tag> sum, hn::Vec<Tag> a, hn::Vec<Tag> b) {
  return hn::Add(sum, hn::Min(hn::AbsDiff(a, b), hn::Set(tag, 1.0F)));
}

HWY_INLINE float distance_to_box(std::span<const float> point, const float* box) {
  const hn::CappedTag<float, axes_a_step> floats;
  std::array<float, axes_a_step> sums;
  for (std::size_t lane = 0; lane < axes_a_step; lane += hn::Lanes(floats)) {
    auto sum = hn::Zero(floats);
    for (std::size_t axis = lane; axis < point.size(); axis += axes_a_step) {
      const auto at = hn::LoadU(floats, &point[axis]);
      const auto inside = hn::Clamp(at, hn::LoadU(floats, box + axis),
                                    hn::LoadU(floats, box + point.size() + axis));
      sum = add_capped(floats, sum, at, inside);
    }
    hn::StoreU(sum, floats, &sums[lane]);
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

}  // namespace

std::uint64_t block_on_target(std::span<const float> point, const float* block, float bound,
                              float* distances) {
  constexpr std::size_t together = 4;  // sums that do not wait for each other
  const hn::CappedTag<float, block_rows / together> floats;
  const std::size_t lanes = hn::Lanes(floats);
  std::uint64_t nearer = 0;
  for (std::size_t first = 0; first < block_rows; first += together * lanes) {
    std::array<hn::Vec<decltype(floats)>, together> sums;
    for (auto& sum : sums) sum = hn::Zero(floats);
    const float* values = block + first;
    for (const float at : point) {
      for (std::size_t i = 0; i < together; ++i) {
        sums[i] = add_capped(floats, sums[i], hn::LoadU(floats, values + (i * lanes)),
                             hn::Set(floats, at));
      }
      values += block_rows;
    }
    for (std::size_t i = 0; i < together; ++i) {
      hn::StoreU(sums[i], floats, distances + first + (i * lanes));
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(floats, hn::Lt(sums[i], hn::Set(floats, bound)), bits.data());
      nearer |= (bits[0] | (std::uint64_t{bits[1]} << 8U)) << (first + (i * lanes));
    }
  }
  return nearer;
}

std::array<float, 2> boxes_on_target(std::span<const float> point, const float* boxes) {
  return {distance_to_box(point, boxes), distance_to_box(point, boxes + (2 * point.size()))};
}

}  // namespace leaklab::risk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::risk {

HWY_EXPORT(block_on_target);
HWY_EXPORT(boxes_on_target);

std::uint64_t nearer_in_block(std::span<const float> point, const float* block, float bound,
                              std::span<float, block_rows> distances) {
  return HWY_DYNAMIC_DISPATCH(block_on_target)(point, block, bound, distances.data());
}

std::array<float, 2> distances_to_boxes(std::span<const float> point, const float* boxes) {
  return HWY_DYNAMIC_DISPATCH(boxes_on_target)(point, boxes);
}

}  // namespace leaklab::risk
#endif
