// A network's weights, with what Adam (Kingma and Ba 2015) needs to train them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <leaklab/random.hpp>

#include "neural/network.hpp"

namespace leaklab::neural {

// He's uniform law, for ReLU layers; or normal weights of variance 1 / inputs, and biases of zero.
enum class Start { he_uniform, lecun_normal };

// The last layer is drawn `last_scale` times as wide.
std::vector<float> initial_weights(const Shape& shape, double last_scale, Random& random,
                                   Start start = Start::he_uniform);

struct AdamSettings {
  double momentum = 0.9;
  double weight_decay = 0;
  double average_decay = 0.98;
  double square_momentum = 0.999;
  // Early on, the average is over about one in this many of the steps, and soon forgets the start.
  double forgetting = 9;

  // The share of the average that the values take after so many earlier steps.
  double averaging(double steps) const {
    return std::max(1 - average_decay, forgetting / (steps + forgetting));
  }
};

// The `square_momentum` with which Adam remembers about as many rows, whatever the batch. A run on
// large batches is short, and would be slowed to its end by the memory of its first, steep steps.
double square_momentum_for(std::size_t batch);

class Weights {
 public:
  explicit Weights(const std::vector<float>& start, const AdamSettings& settings = {});

  std::span<float> values() { return {state_[kWeights], state_.rows()}; }
  std::span<float> gradient() { return {state_[kGradient], state_.rows()}; }
  // A running mean of recent values: it lacks their jitter, so it is what gets scored and kept.
  std::span<const float> average() const { return {state_[kAverage], state_.rows()}; }

  // One step down the gradient, which is then cleared.
  void descend(double rate);

 private:
  AdamSettings settings_;
  double steps_ = 0;
  Panel state_;
};

}  // namespace leaklab::neural
