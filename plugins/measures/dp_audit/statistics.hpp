// Ways to reduce an output row to one number, on which an event is then an interval.
#pragma once

#include <leaklab/frame.hpp>

#include <array>
#include <functional>

namespace leaklab::dp_audit {

// Row numbers, for each of the two inputs.
using Sides = std::array<std::vector<std::size_t>, 2>;

struct Statistic {
  std::function<double(std::size_t row)> of;
  // Says in words that it lies between two limits, which may be infinite.
  std::function<std::string(double low, double high)> describe;
};

// Those that must be learned see only the `training` rows. `bits` adds the low bits of numbers.
std::vector<Statistic> statistics_of(FrameView outputs, const Sides& training, bool bits);

}  // namespace leaklab::dp_audit
