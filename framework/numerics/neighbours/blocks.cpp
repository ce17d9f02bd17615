#include "neighbours/blocks.hpp"

#include <array>

#include "simd/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/blocks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::neighbours::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Four vectors of at most 16 lanes always divide a block.
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;

HWY_INLINE Mask bits_of(hn::Mask<Floats> mask, std::size_t first) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Floats(), mask, bytes.data());
  return (Mask{bytes[0]} | (Mask{bytes[1]} << 8U)) << first;
}

HWY_INLINE Vector widened(Vector distance, const float* values, Vector centre) {
  return hn::Max(distance, hn::Abs(hn::Sub(centre, hn::LoadU(Floats(), values))));
}

HWY_INLINE void record(Vector distance, std::size_t first, float lower, float upper,
                       float* distances, PointTest& test) {
  hn::StoreU(distance, Floats(), distances + first);
  test.below |= bits_of(hn::Lt(distance, hn::Set(Floats(), lower)), first);
  test.within |= bits_of(hn::Le(distance, hn::Set(Floats(), upper)), first);
}

PointTest test_point(const float* block, std::size_t dimensions, const float* point, float lower,
                     float upper, float* distances) {
  const std::size_t lanes = hn::Lanes(Floats());
  PointTest test;
  for (std::size_t first = 0; first < block_size; first += 4 * lanes) {
    // Four independent chains keep the vector units busy.
    Vector distance0 = hn::Zero(Floats());
    Vector distance1 = distance0;
    Vector distance2 = distance0;
    Vector distance3 = distance0;
    for (std::size_t offset = 0; offset < dimensions * block_size; offset += block_size) {
      const Vector centre = hn::Set(Floats(), point[offset]);
      const float* values = block + offset + first;
      distance0 = widened(distance0, values, centre);
      distance1 = widened(distance1, values + lanes, centre);
      distance2 = widened(distance2, values + 2 * lanes, centre);
      distance3 = widened(distance3, values + 3 * lanes, centre);
    }
    record(distance0, first, lower, upper, distances, test);
    record(distance1, first + lanes, lower, upper, distances, test);
    record(distance2, first + 2 * lanes, lower, upper, distances, test);
    record(distance3, first + 3 * lanes, lower, upper, distances, test);
  }
  return test;
}

BoxTest test_box(const float* block, std::size_t dimensions, const float* box, const float* lower,
                 const float* upper) {
  const Floats floats;
  BoxTest test;
  for (std::size_t first = 0; first < block_size; first += hn::Lanes(floats)) {
    // How far outside the box each point is, and minus its distance to the farthest face.
    Vector nearest = hn::Zero(floats);
    Vector minus_farthest = nearest;
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      const Vector values = hn::LoadU(floats, block + axis * block_size + first);
      const Vector under = hn::Sub(hn::Set(floats, box[2 * axis]), values);
      const Vector over = hn::Sub(values, hn::Set(floats, box[2 * axis + 1]));
      nearest = hn::Max(nearest, hn::Max(under, over));
      minus_farthest = hn::Min(minus_farthest, hn::Min(under, over));
    }
    const Vector farthest = hn::Neg(minus_farthest);
    const Vector low = hn::LoadU(floats, lower + first);
    const Vector high = hn::LoadU(floats, upper + first);
    test.reached |= bits_of(hn::Le(nearest, high), first);
    test.below |= bits_of(hn::Lt(farthest, low), first);
    test.between |= bits_of(hn::And(hn::Ge(nearest, low), hn::Le(farthest, high)), first);
  }
  return test;
}

}  // namespace

BlockKernels kernels_of_target() { return {&test_point, &test_box}; }

}  // namespace leaklab::neighbours::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::neighbours {

HWY_EXPORT(kernels_of_target);

BlockKernels block_kernels() { return HWY_DYNAMIC_DISPATCH(kernels_of_target)(); }

}  // namespace leaklab::neighbours
#endif
