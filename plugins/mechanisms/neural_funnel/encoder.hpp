// The encoder: a linear map plus a network, with each output centred and held to variance 1 or
// less.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "neural/features.hpp"
#include "neural/weights.hpp"
#include "settings.hpp"

namespace leaklab::funnel {

// Little momentum, since the critics that supply the gradient keep moving.
inline constexpr neural::AdamSettings kEncoderAdam{.momentum = 0.5, .average_decay = 0.99};

// Numeric features, with room for `rows` rows.
neural::Features numeric_features(std::size_t rows, std::size_t width);

// A finished encoder. Output k is gain[k] * (raw[k] - centre[k]) / spread[k].
struct Encoder {
  neural::Shape shape;
  std::vector<float> body;
  std::vector<float> linear;
  std::vector<double> centre{};
  std::vector<double> spread{};
  std::vector<double> gain{};

  neural::Shape linear_shape() const { return {shape.inputs, 0, 0, shape.outputs}; }

  // Always on the fused kernels, so that a release and its density see the very same code.
  neural::Features encode(const neural::Features& data) const;
};

// The share of its full rate at which each part of the game learns.
struct Pace {
  double critics = 1;
  double linear = 0;
  double gain = 0;
  double body = 0;
  double muting = 0;  // how fast all gains fall, beside their gradients, in units of their pace
};

// An encoder in training, normalised by each batch's own mean and variance.
class EncoderTraining {
 public:
  // Starts close to the identity on the first inputs.
  EncoderTraining(const Settings& settings, const neural::Features& data, Random& random);

  // The batch's outputs at variance 1, before the gains.
  const neural::Features& forward(const neural::Selection& batch);
  double gain(std::size_t output) { return std::exp(log_gain_.values()[output]); }

  // Takes the loss's gradient by gain times output, as rows x outputs, and overwrites it.
  void descend(const neural::Selection& batch, std::span<float> gradient, const Pace& pace);

  // The averaged weights, normalised on all of `data`.
  Encoder finished(const neural::Features& data) const;

 private:
  double add_ridge(std::size_t output);
  void through_normalisation(std::span<float> gradient);

  neural::Shape shape_;
  double rate_;
  double ridge_;
  std::unique_ptr<neural::Network> body_network_;
  std::unique_ptr<neural::Network> linear_network_;
  neural::Weights body_;
  neural::Weights linear_;
  neural::Weights log_gain_;
  neural::Features outputs_;
  std::vector<double> spread_;
};

}  // namespace leaklab::funnel
