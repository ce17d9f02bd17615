// The decoder: from the noisy code to a normal law for each number and a softmax for each category.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <leaklab/frame.hpp>

#include "neural/encoding.hpp"
#include "neural/weights.hpp"
#include "settings.hpp"

namespace leaklab::funnel {

class DecoderTraining {
 public:
  DecoderTraining(const Settings& settings, std::size_t inputs, const neural::Encoding& wanted,
                  Random& random);

  // Writes the gradient of the cross-entropy of `batch.a` given `batch.b` into weights(), and by B
  // into `b_gradient` (rows x inputs) unless that is empty. Returns it, in nats a row, with numbers
  // in standard deviations.
  double differentiate(const neural::Pairs& batch, std::span<float> b_gradient);

  neural::Weights& weights() { return weights_; }

 private:
  // Each writes its part of the output gradient, and returns its part of the mean squared error or
  // of the cross-entropy.
  double number_slopes(const neural::Features& wanted, neural::Rows rows, neural::Block guess,
                       float share);
  double category_slopes(const neural::Features& wanted, neural::Rows rows, neural::Block guess,
                         float share);

  std::vector<std::size_t> indicators_;  // of each category
  std::unique_ptr<neural::Network> network_;
  neural::Weights weights_;
  // Of the numbers' errors, over recent batches. One for each column would reward the encoder for
  // sending a single column exactly, when a mixture of columns holds more and leaks less.
  double variance_ = 1;
  neural::Panel input_gradient_;
};

// A finished decoder.
struct Decoder {
  neural::Shape shape;
  std::vector<float> weights;

  // The mean of each number and the likeliest level of each category, into the columns that
  // `encoding` names.
  void decode(const neural::Features& inputs, const neural::Encoding& encoding,
              std::span<const std::span<double>> columns) const;
};

}  // namespace leaklab::funnel
