// A network's weights, with what Adam (Kingma and Ba 2015) needs to train them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <leaklab/random.hpp>

#include "neural/network.hpp"

namespace leaklab::neural {

// He's uniform start for ReLU layers; the last layer is drawn `last_scale` times as wide.
std::vector<float> initial_weights(const Shape& shape, double last_scale, Random& random);

struct AdamSettings {
  double momentum = 0.9;
  double weight_decay = 0;
  double average_decay = 0.98;
};

class Weights {
 public:
  explicit Weights(std::vector<float> start, const AdamSettings& settings = {});

  std::span<float> values() { return {values_.data(), size_}; }
  std::span<float> gradient() { return {gradient_.data(), size_}; }
  // A running mean of recent values: it lacks their jitter, so it is what gets scored and kept.
  std::span<const float> average() const { return {average_.data(), size_}; }

  // One step down the gradient, which is then cleared.
  void descend(double rate);

 private:
  AdamSettings settings_;
  std::size_t size_;
  double steps_ = 0;
  std::vector<float> values_;
  std::vector<float> average_;
  std::vector<float> gradient_;
  std::vector<float> mean_;
  std::vector<float> mean_square_;
};

}  // namespace leaklab::neural
