#include "neural/weights.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "neural/kernels.hpp"

namespace leaklab::neural {

std::vector<float> initial_weights(const Shape& shape, double last_scale, Random& random) {
  std::vector<float> weights;
  weights.reserve(shape.weight_count());
  const auto draw = [&](std::size_t count, double limit) {
    for (std::size_t i = 0; i < count; ++i) {
      weights.push_back(static_cast<float>(limit * (2 * random.uniform() - 1)));
    }
  };
  for (std::size_t layer = 0; layer < shape.layers(); ++layer) {
    const double scale = layer < shape.hidden_layers ? 1 : last_scale;
    const double unit = scale / std::sqrt(static_cast<double>(shape.inputs_of(layer)));
    draw(shape.inputs_of(layer) * shape.outputs_of(layer), std::sqrt(6.0) * unit);
    draw(shape.outputs_of(layer), unit);
  }
  return weights;
}

Weights::Weights(std::vector<float> start, const AdamSettings& settings)
    : settings_(settings), size_(start.size()), values_(std::move(start)) {
  values_.resize(padded_rows(size_));
  average_ = values_;
  gradient_.resize(values_.size());
  mean_.resize(values_.size());
  mean_square_.resize(values_.size());
}

void Weights::descend(double rate) {
  constexpr double kSquareMomentum = 0.999;
  ++steps_;
  const AdamStep step{
      .rate = static_cast<float>(rate / (1 - std::pow(settings_.momentum, steps_))),
      .momentum = static_cast<float>(settings_.momentum),
      .square_momentum = static_cast<float>(kSquareMomentum),
      .square_correction = static_cast<float>(1 / (1 - std::pow(kSquareMomentum, steps_))),
      .shrink = static_cast<float>(std::exp(-rate * settings_.weight_decay)),
      // The window grows with the steps taken, so that the start is soon forgotten.
      .averaging = static_cast<float>(std::max(1 - settings_.average_decay, 9 / (steps_ + 8)))};
  adam_update(step, {values_.size(), values_.data(), average_.data(), gradient_.data(),
                     mean_.data(), mean_square_.data()});
}

}  // namespace leaklab::neural
