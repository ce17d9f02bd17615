// The map from a frame's columns to a network's inputs: learned once, applied to any rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <leaklab/frame.hpp>

#include "neural/features.hpp"

namespace leaklab::neural {

// The commonest levels of a category get an indicator each, and the rest share the last one.
inline constexpr std::size_t kMostIndicators = 256;

struct NumberCoding {
  std::size_t column = 0;
  double centre = 0;
  double spread = 1;
  double limit = 1e15;  // far beyond anything useful, yet no layer overflows single precision
};

struct CategoryCoding {
  std::size_t column = 0;
  std::vector<std::uint32_t> levels;  // those seen, commonest first

  std::size_t indicators() const { return std::min(levels.size(), kMostIndicators); }
};

struct Encoding {
  std::vector<NumberCoding> numbers;
  std::vector<CategoryCoding> categories;

  // Leaves constant columns out.
  static Encoding learn(FrameView frame, bool standardise);

  // Adds for each number up to `count` ramps, each of which rises over one stretch of its values
  // (Gorishniy, Rubachev and Babenko 2022). A linear map can then follow spikes and thresholds.
  void add_ramps(FrameView frame, std::size_t count);

  std::size_t width() const;

  // A level that was not seen counts as the rarest one that was.
  Features apply(FrameView frame) const;
};

}  // namespace leaklab::neural
