// The vector loops of the network and of scoring, chosen for the processor at run time.
// Every `width` and `count` is a multiple of kLaneBlock.
#pragma once

#include <cstddef>

#include "panel.hpp"

namespace leaklab::automatic::kernels {

inline constexpr std::size_t kLargestBatch = 128;

// Below this, exp and the products that follow it would reach the slow subnormal numbers.
inline constexpr float kLeastExponent = -40.0F;

// A small matrix read through strides, so that its transpose costs nothing.
struct Weights {
  const float* values;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_stride;
  std::size_t column_stride;

  [[nodiscard]] Weights transposed() const {
    return {values, columns, rows, column_stride, row_stride};
  }
};

inline Weights row_major(const float* values, std::size_t rows, std::size_t columns) {
  return {values, rows, columns, columns, 1};
}

// out = weights * in + bias, where lines are `width` long. `bias` may be null.
void multiply(const Weights& weights, const float* in, const float* bias, std::size_t width,
              float* out);

// out[i * right_lines + j] = the dot product of line i of `left` and line j of `right`.
void dot_lines(const float* left, std::size_t left_lines, const float* right,
               std::size_t right_lines, std::size_t width, float* out);

// out = left * right, element by element.
void product(const float* left, const float* right, std::size_t count, float* out);

// out += scale * left * right, element by element.
void add_product(float scale, const float* left, const float* right, std::size_t count, float* out);

// Replaces x by x / (1 + exp(-x)), and writes the derivative to `slopes`.
void silu(float* values, float* slopes, std::size_t count);

// Takes a size x size table of scores whose diagonal holds the true pairs. Adds `weight` times the
// gradient of the mean cross-entropy of finding the diagonal within each column to `gradient`.
void add_column_softmax_gradient(const float* scores, std::size_t size, float weight,
                                 float* gradient);

// The same within each row.
void add_row_softmax_gradient(const float* scores, std::size_t size, float weight, float* gradient);

struct AdamStep {
  float rate;
  float first_decay;
  float second_decay;
  float second_correction;  // 1 / (1 - second_decay^step)
  float average_decay;
};

// One step of Adam, followed by an update of the weights' moving average.
void adam(const AdamStep& step, const float* gradient, std::size_t count, float* first,
          float* second, float* weights, float* average);

// The score of a pair is offset + offsets[j] - penalty(squared distance), where the penalty is
// half the distance if `spread` is 0, and power * log(1 + distance / spread) otherwise.
struct PairQuery {
  const float* point;
  float offset;
  float spread;
  float power;
  float clip;
};

// Writes exp(min(score, clip)) of the query with each sample of `points` to `out`.
void pair_ratios(const PairQuery& query, const Panel& points, const float* offsets, float* out);

// Adds `values` to `totals`, and returns the sum of `values`.
float accumulate(const float* values, std::size_t count, float* totals);

}  // namespace leaklab::automatic::kernels
