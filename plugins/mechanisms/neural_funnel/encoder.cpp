#include "encoder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace leaklab::funnel {
namespace {

using neural::Block;
using neural::Features;
using neural::Network;
using neural::Selection;

// A gain may have to fall tenfold within a few hundred steps, whatever the networks' rate.
constexpr double kGainRate = 0.01;
// The linear map must be able to turn an output right round before the gains are freed.
constexpr double kLinearSpeed = 3;
// A normal prior on the linear weights, with a standard deviation of half the output's.
constexpr double kRidge = 2;

void add_outputs(Network& network, std::span<const float> weights, const Selection& batch,
                 Features& outputs) {
  for (std::size_t first = 0; first < batch.rows.size(); first += network.capacity()) {
    const std::size_t count = std::min(network.capacity(), batch.rows.size() - first);
    batch.write(first, count, network.inputs());
    const Block block = network.forward(weights, count);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < outputs.width; ++k) {
        outputs.values[(first + i) * outputs.width + k] += block(k, i);
      }
    }
  }
}

// Runs forward again: the batch's statistics had to be known first, and a chunk keeps only its own.
void add_gradient(Network& network, neural::Weights& weights, const Selection& batch,
                  std::span<const float> by_output) {
  const std::size_t outputs = by_output.size() / batch.rows.size();
  for (std::size_t first = 0; first < batch.rows.size(); first += network.capacity()) {
    const std::size_t count = std::min(network.capacity(), batch.rows.size() - first);
    batch.write(first, count, network.inputs());
    network.forward(weights.values(), count);
    const Block block = network.output_gradient();
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < outputs; ++k) block(k, i) = by_output[(first + i) * outputs + k];
    }
    network.backward(weights.gradient(), {});
  }
}

std::pair<double, double> mean_and_spread(const Features& table, std::size_t unit) {
  constexpr double kLeastVariance = 1e-8;
  const std::size_t size = table.values.size();
  const double share = static_cast<double>(table.width) / static_cast<double>(size);
  double mean = 0;
  for (std::size_t i = unit; i < size; i += table.width) mean += share * table.values[i];
  double variance = kLeastVariance;
  for (std::size_t i = unit; i < size; i += table.width) {
    variance += share * (table.values[i] - mean) * (table.values[i] - mean);
  }
  return {mean, std::sqrt(variance)};
}

void normalise(Features& table, std::size_t unit, double centre, double factor) {
  for (std::size_t i = unit; i < table.values.size(); i += table.width) {
    table.values[i] = static_cast<float>((table.values[i] - centre) * factor);
  }
}

Features raw_outputs(const Encoder& encoder, const Features& data) {
  std::vector<neural::Row> rows(data.rows());
  std::iota(rows.begin(), rows.end(), neural::Row{0});
  Features outputs = numeric_features(rows.size(), encoder.shape.outputs);
  add_outputs(*make_fused_network(encoder.shape), encoder.body, {&data, rows}, outputs);
  add_outputs(*make_fused_network(encoder.linear_shape()), encoder.linear, {&data, rows}, outputs);
  return outputs;
}

std::vector<float> near_identity(const neural::Shape& shape, Random& random) {
  std::vector<float> weights =
      neural::initial_weights({shape.inputs, 0, 0, shape.outputs}, 0.05, random);
  for (std::size_t k = 0; k < shape.outputs; ++k) weights[k * shape.inputs + k % shape.inputs] = 1;
  return weights;
}

}  // namespace

Features numeric_features(std::size_t rows, std::size_t width) {
  return {width, width, 0, std::vector<float>(rows * width), {}};
}

Features Encoder::encode(const Features& data) const {
  Features code = raw_outputs(*this, data);
  for (std::size_t k = 0; k < code.width; ++k) normalise(code, k, centre[k], gain[k] / spread[k]);
  return code;
}

EncoderTraining::EncoderTraining(const Settings& settings, const Features& data, Random& random)
    : shape_(settings.shape(data.width, settings.outputs)),
      rate_(settings.rate),
      ridge_(kRidge / static_cast<double>(data.rows())),
      body_network_(make_network(shape_, settings.engine, settings.batch)),
      linear_network_(neural::make_network({shape_.inputs, 0, 0, shape_.outputs}, settings.engine,
                                           settings.batch)),
      body_(initial_weights(shape_, 0.05, random),
            {kEncoderAdam.momentum, settings.weight_decay, kEncoderAdam.average_decay}),
      linear_(near_identity(shape_, random), kEncoderAdam),
      log_gain_(std::vector<float>(shape_.outputs),
                {kEncoderAdam.momentum, 0, kEncoderAdam.average_decay,
                 neural::square_momentum_for(settings.batch)}),
      outputs_(numeric_features(0, shape_.outputs)),
      spread_(shape_.outputs) {}

const Features& EncoderTraining::forward(const Selection& batch) {
  outputs_.values.assign(batch.rows.size() * shape_.outputs, 0);
  add_outputs(*body_network_, body_.values(), batch, outputs_);
  add_outputs(*linear_network_, linear_.values(), batch, outputs_);
  for (std::size_t k = 0; k < shape_.outputs; ++k) {
    const auto [mean, spread] = mean_and_spread(outputs_, k);
    spread_[k] = spread;
    normalise(outputs_, k, mean, 1 / spread);
  }
  return outputs_;
}

// A penalty on the linear weights in units of the output's spread, since their own scale is free.
// Adds its gradient by those weights, and returns it.
double EncoderTraining::add_ridge(std::size_t output) {
  const double strength = ridge_ / (spread_[output] * spread_[output]);
  double penalty = 0;
  for (std::size_t i = output * shape_.inputs; i < (output + 1) * shape_.inputs; ++i) {
    const double weight = linear_.values()[i];
    linear_.gradient()[i] += static_cast<float>(2 * strength * weight);
    penalty += strength * weight * weight;
  }
  return penalty;
}

void EncoderTraining::through_normalisation(std::span<float> gradient) {
  const std::size_t outputs = shape_.outputs;
  const double share = static_cast<double>(outputs) / static_cast<double>(gradient.size());
  for (std::size_t k = 0; k < outputs; ++k) {
    double sum = 0;
    double along = 0;
    for (std::size_t i = k; i < gradient.size(); i += outputs) {
      sum += gradient[i];
      along += gradient[i] * outputs_.values[i];
    }
    log_gain_.gradient()[k] = static_cast<float>(gain(k) * along);
    const double factor = gain(k) / spread_[k];
    along += 2 * add_ridge(k) / gain(k);
    for (std::size_t i = k; i < gradient.size(); i += outputs) {
      gradient[i] =
          static_cast<float>(factor * (gradient[i] - share * (sum + along * outputs_.values[i])));
    }
  }
}

void EncoderTraining::descend(const Selection& batch, std::span<float> gradient, const Pace& pace) {
  through_normalisation(gradient);
  add_gradient(*linear_network_, linear_, batch, gradient);
  linear_.descend(pace.linear * kLinearSpeed * rate_);
  if (pace.body > 0) {
    add_gradient(*body_network_, body_, batch, gradient);
    body_.descend(pace.body * rate_);
  }
  log_gain_.descend(pace.gain * kGainRate);
  const auto fall = static_cast<float>(pace.muting * pace.gain * kGainRate);
  for (float& value : log_gain_.values()) value = std::clamp(value - fall, -12.0F, 0.0F);
}

Encoder EncoderTraining::finished(const Features& data) const {
  Encoder encoder{shape_,
                  {body_.average().begin(), body_.average().end()},
                  {linear_.average().begin(), linear_.average().end()}};
  const Features raw = raw_outputs(encoder, data);
  for (std::size_t k = 0; k < shape_.outputs; ++k) {
    const auto [mean, spread] = mean_and_spread(raw, k);
    encoder.centre.push_back(mean);
    encoder.spread.push_back(spread);
    encoder.gain.push_back(std::exp(std::min(0.0F, log_gain_.average()[k])));
  }
  return encoder;
}

}  // namespace leaklab::funnel
