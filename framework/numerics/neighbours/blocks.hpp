// Vector kernels on blocks of 64 points in single precision, chosen for the CPU at run time.
// A block holds its first coordinate 64 times, then its second, and so on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace leaklab::neighbours {

inline constexpr std::size_t block_size = 64;

// Bit i stands for point i of a block.
using Mask = std::uint64_t;

struct PointTest {
  Mask below = 0;   // distance < lower
  Mask within = 0;  // distance <= upper
};

struct BoxTest {
  Mask reached = 0;  // some of the box is within the point's upper limit
  Mask below = 0;    // all of the box is below its lower limit
  Mask between = 0;  // all of the box is between the two
};

struct BlockKernels {
  // Compares a block with one point of another block, and writes the 64 distances.
  PointTest (*test_point)(const float* block, std::size_t dimensions, const float* point,
                          float lower, float upper, float* distances);

  // Compares a block with a box, which is a least and a greatest value for each coordinate in turn.
  // Each point has limits of its own.
  BoxTest (*test_box)(const float* block, std::size_t dimensions, const float* box,
                      const float* lower, const float* upper);
};

BlockKernels block_kernels();

}  // namespace leaklab::neighbours
