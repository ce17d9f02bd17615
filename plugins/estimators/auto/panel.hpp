#pragma once

#include <cstddef>
#include <vector>

namespace leaklab::automatic {

// Every vector loop covers whole multiples of this many floats, so none needs a remainder.
inline constexpr std::size_t kLaneBlock = 32;

constexpr std::size_t padded(std::size_t count) {
  return (count + kLaneBlock - 1) / kLaneBlock * kLaneBlock;
}

// Features by samples, in single precision: each feature is one contiguous, padded line.
class Panel {
 public:
  Panel() = default;
  Panel(std::size_t features, std::size_t samples)
      : features_(features), samples_(samples), values_(features * padded(samples)) {}

  [[nodiscard]] std::size_t features() const { return features_; }
  [[nodiscard]] std::size_t samples() const { return samples_; }
  [[nodiscard]] std::size_t stride() const { return padded(samples_); }

  float* operator[](std::size_t feature) { return values_.data() + feature * stride(); }
  const float* operator[](std::size_t feature) const { return values_.data() + feature * stride(); }

 private:
  std::size_t features_ = 0;
  std::size_t samples_ = 0;
  std::vector<float> values_;
};

}  // namespace leaklab::automatic
