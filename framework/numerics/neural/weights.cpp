#include "neural/weights.hpp"

#include <algorithm>
#include <cmath>

namespace leaklab::neural {

std::vector<float> initial_weights(const Shape& shape, double last_scale, Random& random,
                                   Start start) {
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
    const std::size_t count = shape.inputs_of(layer) * shape.outputs_of(layer);
    if (start == Start::he_uniform) {
      draw(count, std::sqrt(6.0) * unit);
      draw(shape.outputs_of(layer), unit);
      continue;
    }
    for (std::size_t i = 0; i < count; ++i)
      weights.push_back(static_cast<float>(unit * random.normal()));
    weights.resize(shape.offset_of(layer + 1));
  }
  return weights;
}

double square_momentum_for(std::size_t batch) {
  constexpr double kRowsRemembered = 256'000;  // the usual 0.999, at a batch of 256
  return std::clamp(1 - static_cast<double>(batch) / kRowsRemembered, 0.9, 0.999);
}

Weights::Weights(const std::vector<float>& start, const AdamSettings& settings)
    : settings_(settings), state_(kAdamUnits, start.size()) {
  for (const AdamUnit unit : {kWeights, kAverage}) std::ranges::copy(start, state_[unit]);
}

void Weights::descend(double rate) {
  const double averaging = settings_.averaging(steps_++);
  const AdamStep step{.rate = static_cast<float>(rate / (1 - std::pow(settings_.momentum, steps_))),
                      .momentum = static_cast<float>(settings_.momentum),
                      .square_momentum = static_cast<float>(settings_.square_momentum),
                      .square_correction =
                          static_cast<float>(1 / (1 - std::pow(settings_.square_momentum, steps_))),
                      .shrink = static_cast<float>(std::exp(-rate * settings_.weight_decay)),
                      .averaging = static_cast<float>(averaging)};
  kernels().adam(step, state_);
}

}  // namespace leaklab::neural
