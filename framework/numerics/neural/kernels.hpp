// The vector arithmetic of training and scoring. Every count of rows is a multiple of kRowMultiple.
#pragma once

#include <cstddef>

#include "neural/panel.hpp"

namespace leaklab::neural {

// The most rows of a softmax over pairs.
inline constexpr std::size_t kLargestContrast = 128;

// Below this, exp and the products that follow it would reach the slow subnormal numbers.
inline constexpr float kLeastExponent = -40.0F;

// ReLU is max(x, 0), and SiLU is x / (1 + exp(-x)).
enum class Activation { none, relu, silu };

// One fully connected layer, between blocks of one stride.
struct Dense {
  const float* weights;  // outputs x inputs
  const float* biases;   // may be null
  std::size_t inputs;
  std::size_t outputs;
  std::size_t rows;
  std::size_t stride;
};

// An activation, with what its derivative is read from: ReLU's outputs, or SiLU's slopes.
struct Gate {
  Activation activation = Activation::none;
  float* values = nullptr;
};

struct AdamStep {
  float rate;  // with the first moment's bias correction folded in
  float momentum;
  float square_momentum;
  float square_correction;
  float shrink;     // decoupled weight decay: weights are multiplied by this
  float averaging;  // share of the new weights in their running average
};

// The units of the panel that Adam works on. The gradient is left at zero.
enum AdamUnit : std::size_t { kWeights, kAverage, kGradient, kMean, kMeanSquare, kAdamUnits };

// The score of a pair is offset + offsets[j] - penalty(squared distance), where the penalty is
// half the distance if `spread` is 0, and power * log(1 + distance / spread) otherwise.
struct PairQuery {
  const float* point;
  float offset;
  float spread;
  float power;
};

struct Kernels {
  // out = activation(W in + biases). SiLU also writes its slopes to the gate.
  void (*forward)(const Dense& layer, const float* in, Gate gate, float* out);
  // in_gradient = W' out_gradient, times the derivative of the activation that gave the inputs.
  void (*input_gradient)(const Dense& layer, const float* out_gradient, Gate gate,
                         float* in_gradient);
  // Adds the gradient of the weights, and after them of any biases, to `gradient`.
  void (*add_weight_gradient)(const Dense& layer, const float* in, const float* out_gradient,
                              float* gradient);
  void (*adam)(const AdamStep& step, Panel& state);

  // out = left * right, and out += scale * left * right, element by element.
  void (*product)(const float* left, const float* right, std::size_t rows, float* out);
  void (*add_product)(float scale, const float* left, const float* right, std::size_t rows,
                      float* out);
  // Adds `values` to `totals`, and returns the sum of `values`.
  float (*accumulate)(const float* values, std::size_t rows, float* totals);

  // Each takes a size x size table of scores whose diagonal holds the true pairs. It adds `weight`
  // times the gradient of the mean cross-entropy of finding the diagonal in each column, or row.
  void (*add_column_softmax_gradient)(const float* scores, std::size_t size, float weight,
                                      float* gradient);
  void (*add_row_softmax_gradient)(const float* scores, std::size_t size, float weight,
                                   float* gradient);

  // out[j] = exp(min(score, 0)) of the query with row j of `points`.
  void (*pair_ratios)(const PairQuery& query, const Panel& points, const float* offsets,
                      float* out);
  // out[j] = exp(-sum over units of |point[u] - centres[u][j]|^power), for power 1 or 2.
  void (*noise_likelihoods)(const float* point, const Panel& centres, int power, float* out);
};

// Those of the best instruction set that the processor has.
const Kernels& kernels();

}  // namespace leaklab::neural
