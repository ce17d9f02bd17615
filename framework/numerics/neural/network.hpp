// A multilayer perceptron: the one interface behind which LibTorch and the fused kernels stand.
// Losses and optimisers are written once, against this.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "neural/kernels.hpp"

namespace leaklab::neural {

// Weights lie in one array, layer after layer: outputs x inputs, then the biases.
struct Shape {
  std::size_t inputs = 0;
  std::size_t hidden_layers = 0;
  std::size_t width = 0;
  std::size_t outputs = 0;

  std::size_t layers() const { return hidden_layers + 1; }
  std::size_t inputs_of(std::size_t layer) const { return layer == 0 ? inputs : width; }
  std::size_t outputs_of(std::size_t layer) const {
    return layer == hidden_layers ? outputs : width;
  }
  std::size_t offset_of(std::size_t layer) const {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < layer; ++i) offset += (inputs_of(i) + 1) * outputs_of(i);
    return offset;
  }
  std::size_t weight_count() const { return offset_of(layers()); }
};

enum class Engine { fused, autograd_cpu, autograd_cuda };

// A workspace, not a model: it holds no weights, and serves one thread. A batch goes through in
// chunks of at most capacity() rows: fill inputs(), forward, fill output_gradient(), backward.
class Network {
 public:
  virtual ~Network() = default;

  virtual std::size_t capacity() const = 0;
  virtual Block inputs() = 0;
  virtual Block output_gradient() = 0;

  // `weights` must stay unchanged until the backward pass, if there is one.
  virtual Block forward(std::span<const float> weights, std::size_t rows) = 0;

  // Once for each forward pass. Adds to `weight_gradient` and writes the gradient of the inputs to
  // `input_gradient`; either is skipped when it is empty.
  virtual void backward(std::span<float> weight_gradient, Block input_gradient) = 0;
};

// Chunks that stay in cache, and no allocation after construction.
std::unique_ptr<Network> make_fused_network(const Shape& shape,
                                            Activation hidden = Activation::relu);

// With ReLU units. LibTorch's autograd takes whole batches.
std::unique_ptr<Network> make_network(const Shape& shape, Engine engine, std::size_t batch);

}  // namespace leaklab::neural
