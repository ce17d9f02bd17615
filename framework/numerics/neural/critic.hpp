// A critic T(a, b), and the gradient of the variational bound that it is trained to raise.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "neural/features.hpp"
#include "neural/network.hpp"
#include "neural/weights.hpp"

namespace leaklab::neural {

enum class Bound { donsker_varadhan, nwj, infonce, smile };

struct Objective {
  Bound bound = Bound::donsker_varadhan;
  double moving_average = 0.99;  // Donsker-Varadhan: decay of the mean that divides the gradient
  std::size_t negatives = 7;     // InfoNCE: shuffled pairs set against each true pair; under 256
  double clip = 5;               // SMILE: the marginal term sees T within +-clip
};

class Critic {
 public:
  Critic(const Objective& objective, std::unique_ptr<Network> network, Weights weights);

  // Writes the gradient of minus the objective on this batch into weights().gradient(), which must
  // be clear, and returns the objective. For SMILE that is the Jensen-Shannon objective.
  // `b_gradient`, if given, gets the gradient with respect to B's inputs, as batch x width; only
  // the Donsker-Varadhan bound offers it.
  double differentiate(const Pairs& batch, std::span<float> b_gradient = {});

  Weights& weights() { return weights_; }
  Network& network() { return *network_; }
  std::unique_ptr<Network> take_network() { return std::move(network_); }  // ends its training

 private:
  template <class Slopes>
  void pass(const Pairs& batch, std::size_t shift, std::span<float> b_gradient, Slopes slopes);
  double donsker_varadhan(const Pairs& batch, std::span<float> b_gradient);
  double nwj(const Pairs& batch);
  double jensen_shannon(const Pairs& batch);
  double infonce(const Pairs& batch);

  Objective objective_;
  std::unique_ptr<Network> network_;
  Weights weights_;
  std::optional<double> log_moving_average_;
  Panel input_gradient_;
};

// ln(1 + e^x), without overflow.
double softplus(double x);

}  // namespace leaklab::neural
