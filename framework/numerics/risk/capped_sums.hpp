// The vector kernels of the search for lookalikes. A distance is the sum over the axes of
// min(|a - b|, 1), and is the same to the last bit on every instruction set.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace leaklab::risk {

inline constexpr std::size_t block_rows = 64;
inline constexpr std::size_t axes_a_step = 8;

// `block` has `block_rows` values for each axis in turn. Gives a bit for each row that is nearer
// than `bound`, and writes the distances.
std::uint64_t nearer_in_block(std::span<const float> point, const float* block, float bound,
                              std::span<float, block_rows> distances);

// To two boxes that follow each other. A box is its least on each axis and then its most, and the
// axes are filled up with zeros to a multiple of `axes_a_step`.
std::array<float, 2> distances_to_boxes(std::span<const float> point, const float* boxes);

}  // namespace leaklab::risk
