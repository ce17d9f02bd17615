// Numbers as whole steps. What is published is a function of the noisy step alone, so its low bits
// say nothing more.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace leaklab::exact {

struct Bounds {
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
  double magnitude() const { return std::max(std::abs(low), std::abs(high)); }
  double clamp(double value) const { return std::clamp(value, low, high); }

  // Ordered, and far enough from overflow and underflow for sums and squares.
  bool usable() const { return magnitude() <= 1e100 && width() >= 1e-100; }
};

class Grid {
 public:
  explicit Grid(double spacing = 1) : spacing_(spacing) {
    const double steps = std::round(1 / spacing);
    if (steps >= 1 && std::abs((steps * spacing) - 1) < 1e-15) steps_in_one_ = steps;
  }

  // The coarsest power of ten that is at most `finest`, but on which doubles still tell the steps
  // within the bounds apart.
  static Grid decimal(double finest, Bounds bounds) {
    const double resolved = std::max(finest, bounds.magnitude() * 1e-14);
    return Grid(std::pow(10.0, std::floor(std::log10(resolved) + 1e-12)));
  }

  double spacing() const { return spacing_; }

  // Whether a step can stand for the value.
  bool holds(double value) const { return std::abs(value / spacing_) <= 0x1p61; }

  // The nearest step to a value that the grid holds. Halves go up on both sides of zero, so that
  // values within one step of each other stay so.
  std::int64_t step_of(double value) const {
    const double position = value / spacing_;
    const double below = std::floor(position);
    return static_cast<std::int64_t>(below) + (position - below >= 0.5 ? 1 : 0);
  }

  // Dividing by 10 gives 0.3 where multiplying by 0.1 gives 0.30000000000000004.
  double value_of(double step) const {
    return steps_in_one_ > 0 ? step / steps_in_one_ : step * spacing_;
  }

 private:
  double spacing_;
  double steps_in_one_ = 0;  // if that is a whole number
};

}  // namespace leaklab::exact
