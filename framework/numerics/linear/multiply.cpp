#include "linear/multiply.hpp"

#include <algorithm>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/multiply.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::linear::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

// A tile of the result stays in registers, and a slab of the right matrix in the second cache.
constexpr std::size_t kTileRows = 6;
constexpr std::size_t kTileColumns = 2 * kLanes;
constexpr std::size_t kSlabRows = 256;
constexpr std::size_t kSlabColumns = 128;

struct Slab {
  std::size_t row;
  std::size_t rows;
  std::size_t column;
  std::size_t columns;
};

// Strip after strip of a tile's width, padded with zeros.
HWY_INLINE void pack(const Strided& right, const Slab& slab, double* packed) {
  for (std::size_t strip = 0; strip < slab.columns; strip += kTileColumns) {
    const std::size_t width = std::min(kTileColumns, slab.columns - strip);
    const double* from =
        right.values + slab.row * right.row_step + (slab.column + strip) * right.column_step;
    for (std::size_t k = 0; k < slab.rows; ++k, from += right.row_step, packed += kTileColumns) {
      for (std::size_t j = 0; j < kTileColumns; ++j) {
        packed[j] = j < width ? from[j * right.column_step] : 0;
      }
    }
  }
}

template <std::size_t Rows>
HWY_INLINE void add_tile(const Strided& left, std::size_t row, const Slab& strip,
                         const double* packed, Matrix& sum) {
  Vector first[Rows];
  Vector second[Rows];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Rows; ++i) first[i] = second[i] = hn::Zero(kTag);
  const double* from = left.values + row * left.row_step + strip.row * left.column_step;
  for (std::size_t k = 0; k < strip.rows; ++k, from += left.column_step, packed += kTileColumns) {
    const Vector low = hn::LoadU(kTag, packed);
    const Vector high = hn::LoadU(kTag, packed + kLanes);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Rows; ++i) {
      const Vector factor = hn::Set(kTag, from[i * left.row_step]);
      first[i] = hn::MulAdd(factor, low, first[i]);
      second[i] = hn::MulAdd(factor, high, second[i]);
    }
  }
  double line[kTileColumns];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Rows; ++i) {
    hn::StoreU(first[i], kTag, line);
    hn::StoreU(second[i], kTag, line + kLanes);
    double* to = &sum[row + i][strip.column];
    for (std::size_t j = 0; j < strip.columns; ++j) to[j] += line[j];
  }
}

template <std::size_t Rows>
HWY_INLINE void add_band(const Strided left, std::size_t row, const Slab slab, const double* packed,
                         bool lower_half, Matrix& sum) {
  for (std::size_t strip = 0; strip < slab.columns; strip += kTileColumns) {
    if (lower_half && slab.column + strip >= row + Rows) return;
    add_tile<Rows>(
        left, row,
        {slab.row, slab.rows, slab.column + strip, std::min(kTileColumns, slab.columns - strip)},
        packed + strip * slab.rows, sum);
  }
}

void add_slabs(const Strided& left, const Strided& right, bool lower_half, Matrix& sum) {
  std::vector<double> packed(std::min(kSlabRows, right.rows) *
                             std::min(kSlabColumns, right.columns + kTileColumns));
  for (std::size_t k = 0; k < right.rows; k += kSlabRows) {
    for (std::size_t j = 0; j < right.columns; j += kSlabColumns) {
      const Slab slab{k, std::min(kSlabRows, right.rows - k), j,
                      std::min(kSlabColumns, right.columns - j)};
      pack(right, slab, packed.data());
      std::size_t row = 0;
      for (; row + kTileRows <= left.rows; row += kTileRows) {
        add_band<kTileRows>(left, row, slab, packed.data(), lower_half, sum);
      }
      for (; row + 2 <= left.rows; row += 2) {
        add_band<2>(left, row, slab, packed.data(), lower_half, sum);
      }
      if (row < left.rows) add_band<1>(left, row, slab, packed.data(), lower_half, sum);
    }
  }
}

}  // namespace leaklab::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::linear {

HWY_EXPORT(add_slabs);

void add_product(const Strided& left, const Strided& right, bool lower_half, Matrix& sum) {
  HWY_DYNAMIC_DISPATCH(add_slabs)(left, right, lower_half, sum);
}

}  // namespace leaklab::linear
#endif
