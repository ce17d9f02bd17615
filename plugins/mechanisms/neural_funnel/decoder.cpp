#include "decoder.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace leaklab::funnel {

using neural::Block;
using neural::Features;
using neural::Rows;

DecoderTraining::DecoderTraining(const Settings& settings, std::size_t inputs,
                                 const neural::Encoding& wanted, Random& random)
    : network_(
          make_network(settings.shape(inputs, wanted.width()), settings.engine, settings.batch)),
      weights_(initial_weights(settings.shape(inputs, wanted.width()), 0.1, random)),
      input_gradient_(inputs, network_->capacity()) {
  for (const auto& category : wanted.categories) indicators_.push_back(category.indicators());
}

double DecoderTraining::number_slopes(const Features& wanted, Rows rows, Block guess, float share) {
  const Block slopes = network_->output_gradient();
  const auto weight = static_cast<float>(share / variance_);
  double squares = 0;
  for (std::size_t unit = 0; unit < wanted.numbers; ++unit) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const float error = guess(unit, i) - wanted.values[rows[i] * wanted.numbers + unit];
      slopes(unit, i) = weight * error;
      squares += error * error;
    }
  }
  return share * squares;
}

double DecoderTraining::category_slopes(const Features& wanted, Rows rows, Block guess,
                                        float share) {
  const Block slopes = network_->output_gradient();
  double loss = 0;
  std::size_t first = wanted.numbers;
  for (std::size_t column = 0; column < wanted.categories; ++column) {
    const std::size_t last = first + indicators_[column];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      float top = guess(first, i);
      for (std::size_t unit = first; unit < last; ++unit) top = std::max(top, guess(unit, i));
      float sum = 0;
      for (std::size_t unit = first; unit < last; ++unit) {
        slopes(unit, i) = std::exp(std::max(guess(unit, i) - top, -30.0F));
        sum += slopes(unit, i);
      }
      for (std::size_t unit = first; unit < last; ++unit) slopes(unit, i) *= share / sum;
      const std::size_t truth = wanted.lit[rows[i] * wanted.categories + column];
      slopes(truth, i) -= share;
      loss += share * (top + std::log(sum) - guess(truth, i));
    }
    first = last;
  }
  return loss;
}

double DecoderTraining::differentiate(const neural::Pairs& batch, std::span<float> b_gradient) {
  // Keeps numbers that are recovered exactly from taking over the gradient.
  constexpr double kLeastVariance = 1e-3;
  const std::size_t capacity = network_->capacity();
  const std::size_t inputs = batch.b.features->width;
  const float share = 1 / static_cast<float>(batch.size());
  const Block by_input = b_gradient.empty() ? Block{} : input_gradient_.block();
  double squares = 0;
  double loss = 0;
  for (std::size_t first = 0; first < batch.size(); first += capacity) {
    const Rows rows = batch.a.rows.subspan(first, std::min(capacity, batch.size() - first));
    batch.b.write(first, rows.size(), network_->inputs());
    const Block guess = network_->forward(weights_.values(), rows.size());
    squares += number_slopes(*batch.a.features, rows, guess, share);
    loss += category_slopes(*batch.a.features, rows, guess, share);
    network_->backward(weights_.gradient(), by_input);
    if (b_gradient.empty()) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t k = 0; k < inputs; ++k)
        b_gradient[(first + i) * inputs + k] = by_input(k, i);
    }
  }
  if (const auto numbers = static_cast<double>(batch.a.features->numbers); numbers > 0) {
    loss += (squares / variance_ + numbers * std::log(2 * std::numbers::pi * variance_)) / 2;
    variance_ += 0.1 * (std::max(squares / numbers, kLeastVariance) - variance_);
  }
  return loss;
}

void Decoder::decode(const Features& inputs, const neural::Encoding& encoding,
                     std::span<const std::span<double>> columns) const {
  const auto network = make_fused_network(shape);
  std::vector<neural::Row> rows;
  for (std::size_t first = 0; first < inputs.rows(); first += network->capacity()) {
    rows.resize(std::min(network->capacity(), inputs.rows() - first));
    std::iota(rows.begin(), rows.end(), static_cast<neural::Row>(first));
    inputs.write(rows, network->inputs());
    Block guess = network->forward(weights, rows.size());
    for (const auto& number : encoding.numbers) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        columns[number.column][first + i] = number.centre + number.spread * guess(0, i);
      }
      guess = guess.from_unit(1);
    }
    for (const auto& category : encoding.categories) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        std::size_t best = 0;
        for (std::size_t unit = 1; unit < category.indicators(); ++unit) {
          if (guess(unit, i) > guess(best, i)) best = unit;
        }
        columns[category.column][first + i] = category.levels[best];
      }
      guess = guess.from_unit(category.indicators());
    }
  }
}

}  // namespace leaklab::funnel
