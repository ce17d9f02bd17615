// The vector arithmetic of training, with the instruction set chosen at run time.
#pragma once

#include <cstddef>
#include <span>

namespace leaklab::neural {

// Kernels work on whole multiples of this many rows, whatever the vector width.
inline constexpr std::size_t kRowMultiple = 32;

constexpr std::size_t padded_rows(std::size_t rows) {
  return (rows + kRowMultiple - 1) / kRowMultiple * kRowMultiple;
}

// One fully connected layer on a block of rows. Blocks are stored unit by unit, so that vectors run
// along the rows and no width needs padding: unit u of row r is at [u * stride + r].
struct Dense {
  const float* weights;  // outputs x inputs, then one bias for each output
  std::size_t inputs;
  std::size_t outputs;
  std::size_t rows;  // a multiple of kRowMultiple
  std::size_t stride;
};

// out = W in + bias, and then max(out, 0) if `rectify`.
void dense_forward(const Dense& layer, const float* in, float* out, bool rectify);

// in_gradient = W' out_gradient, zeroed where `rectified_in` is given and is zero.
void dense_input_gradient(const Dense& layer, const float* out_gradient, const float* rectified_in,
                          float* in_gradient);

// Adds the gradient of weights and biases to `gradient`, which is laid out as they are.
void add_dense_weight_gradient(const Dense& layer, const float* in, const float* out_gradient,
                               float* gradient);

struct AdamStep {
  float rate;  // with the first moment's bias correction folded in
  float momentum;
  float square_momentum;
  float square_correction;
  float shrink;     // decoupled weight decay: weights are multiplied by this
  float averaging;  // share of the new weights in their running average
};

// Arrays of one length, which is a multiple of kRowMultiple.
struct AdamArrays {
  std::size_t size;
  float* weights;
  float* average;
  float* gradient;  // left at zero
  float* mean;
  float* mean_square;
};

void adam_update(const AdamStep& step, const AdamArrays& arrays);

// out[r] = exp(-sum over units of |point[u] - centres[u * stride + r]|^power), for power 1 or 2 and
// out.size() a multiple of kRowMultiple.
void noise_likelihoods(std::span<const float> point, const float* centres, std::size_t stride,
                       int power, std::span<float> out);

}  // namespace leaklab::neural
