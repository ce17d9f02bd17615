// A learned invertible map of one side: a masked autoregressive flow (Papamakarios, Pavlakou and
// Murray 2017). A layer shifts and scales each column by a network of those before it, and layers
// take the columns in opposite orders. It starts as the identity.
#pragma once

#include <leaklab/random.hpp>

#include "information/numerics.hpp"
#include "neural/weights.hpp"

namespace leaklab::information {

inline constexpr std::size_t kFlowBatch = 128;

struct FlowShape {
  std::size_t layers = 3;
  std::size_t width = 64;
  neural::Engine engine = neural::Engine::fused;
};

class Autoregressive {
 public:
  // One column has nothing to go by, and is left as it is.
  Autoregressive(std::size_t columns, const FlowShape& shape, Random& random);

  enum class Version { training, averaged, kept };

  // Maps at most a batch of rows in place, and adds ln of the Jacobian to each row's `stretches`.
  void forward(Matrix& lines, std::span<double> stretches, Version version);

  // After a forward pass in training, takes a step. `slopes` is the gradient, by the mapped lines,
  // of a loss that also has the mean of -ln Jacobian.
  void descend(Matrix slopes, double rate);

  void keep();

 private:
  struct Layer {
    std::unique_ptr<neural::Network> network;
    std::vector<float> mask;
    neural::Weights weights;
    std::vector<float> kept;
    Matrix mapped{};
    Matrix scales{};
  };

  std::vector<Layer> layers_;
  neural::Panel input_slopes_;
};

}  // namespace leaklab::information
