#include "neural/critic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace leaklab::neural {
namespace {

// Pairs of no weight are dropped, since their gradients would fill with slow subnormal numbers.
float weight_of(float log_weight) { return log_weight < -30 ? 0 : std::exp(log_weight); }

float logistic(float x) { return x > 0 ? 1 / (1 + weight_of(-x)) : 1 - 1 / (1 + weight_of(x)); }

double log_add_exp(double x, double y) { return std::max(x, y) + softplus(-std::abs(x - y)); }

void scale(std::span<float> values, double factor) {
  const auto single = static_cast<float>(factor);
  for (float& value : values) value *= single;
}

// Slopes for the term that DV and NWJ share: minus the mean score of the true pairs.
auto mean_score_into(double& mean, std::size_t rows) {
  const double share = 1 / static_cast<double>(rows);
  return [&mean, share](std::span<const float> scores, std::span<float> slopes) {
    for (const float score : scores) mean += share * score;
    std::fill(slopes.begin(), slopes.end(), static_cast<float>(-share));
  };
}

}  // namespace

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

Critic::Critic(const Objective& objective, std::unique_ptr<Network> network, Weights weights)
    : objective_(objective), network_(std::move(network)), weights_(std::move(weights)) {}

double Critic::differentiate(const Pairs& batch, std::span<float> b_gradient) {
  switch (objective_.bound) {
    case Bound::nwj:
      return nwj(batch);
    case Bound::infonce:
      return infonce(batch);
    case Bound::smile:
      return jensen_shannon(batch);
    case Bound::donsker_varadhan:
      break;
  }
  return donsker_varadhan(batch, b_gradient);
}

// Forward and straight back for each chunk, while its activations are still in cache.
template <class Slopes>
void Critic::pass(const Pairs& batch, std::size_t shift, std::span<float> b_gradient,
                  Slopes slopes) {
  const std::size_t capacity = network_->capacity();
  const std::size_t a_width = batch.a.features->width;
  const std::size_t b_width = batch.b.features->width;
  if (!b_gradient.empty() && input_gradient_.units() == 0) {
    input_gradient_ = Panel(a_width + b_width, capacity);
  }
  const Block by_input = b_gradient.empty() ? Block{} : input_gradient_.block();

  for (std::size_t first = 0; first < batch.size(); first += capacity) {
    const std::size_t count = std::min(capacity, batch.size() - first);
    batch.write(first, count, shift, network_->inputs());
    const Block scores = network_->forward(weights_.values(), count);
    slopes(std::span<const float>(scores.data, count),
           std::span<float>(network_->output_gradient().data, count));
    network_->backward(weights_.gradient(), by_input);
    if (b_gradient.empty()) continue;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = (first + i + shift) % batch.size();
      for (std::size_t unit = 0; unit < b_width; ++unit) {
        b_gradient[row * b_width + unit] += by_input(a_width + unit, i);
      }
    }
  }
}

// The marginal term's divisor is known only after the last chunk. So that term goes first, weighted
// by exp(T - the largest T so far), and its gradient is rescaled once the divisor is known.
double Critic::donsker_varadhan(const Pairs& batch, std::span<float> b_gradient) {
  std::fill(b_gradient.begin(), b_gradient.end(), 0.0F);
  const auto rescale = [&](double factor) {
    scale(weights_.gradient(), factor);
    scale(b_gradient, factor);
  };
  float top = std::numeric_limits<float>::lowest();
  double sum = 0;
  pass(batch, 1, b_gradient, [&](std::span<const float> scores, std::span<float> slopes) {
    const float largest = std::max(top, *std::max_element(scores.begin(), scores.end()));
    if (sum > 0 && largest > top) {
      sum *= weight_of(top - largest);
      rescale(weight_of(top - largest));
    }
    top = largest;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      slopes[i] = weight_of(scores[i] - top);
      sum += slopes[i];
    }
  });

  const auto rows = static_cast<double>(batch.size());
  const double log_mean = top + std::log(sum / rows);
  const double decay = objective_.moving_average;
  const double log_average = log_add_exp(std::log(decay) + log_moving_average_.value_or(log_mean),
                                         std::log1p(-decay) + log_mean);
  log_moving_average_ = log_average;
  rescale(std::exp(top - log_average) / rows);

  double joint = 0;
  pass(batch, 0, b_gradient, mean_score_into(joint, batch.size()));
  return joint - log_mean;
}

double Critic::nwj(const Pairs& batch) {
  // One stray pair must not swamp Adam's moments for thousands of steps.
  constexpr float kSteepest = 10;
  const float share = 1 / static_cast<float>(batch.size());
  double marginal = 0;
  pass(batch, 1, {}, [&](std::span<const float> scores, std::span<float> slopes) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      slopes[i] = share * weight_of(std::min(scores[i] - 1, kSteepest));
      marginal += slopes[i];
    }
  });
  double joint = 0;
  pass(batch, 0, {}, mean_score_into(joint, batch.size()));
  return joint - marginal;
}

// Logistic regression of true pairs against shuffled ones, whose best T is the log density ratio.
double Critic::jensen_shannon(const Pairs& batch) {
  const float share = 1 / static_cast<float>(batch.size());
  double objective = 2 * std::numbers::ln2;
  for (const std::size_t shift : {0U, 1U}) {
    const float sign = shift == 0 ? -1 : 1;
    pass(batch, shift, {}, [&](std::span<const float> scores, std::span<float> slopes) {
      for (std::size_t i = 0; i < scores.size(); ++i) {
        slopes[i] = sign * share * logistic(sign * scores[i]);
        objective -= share * softplus(sign * scores[i]);
      }
    });
  }
  return objective;
}

// A chunk holds `count` true pairs, then the same rows of A against each shift of B in turn.
double Critic::infonce(const Pairs& batch) {
  const std::size_t contrast = std::min(objective_.negatives + 1, batch.size());
  const std::size_t most = network_->capacity() / contrast;
  const float share = 1 / static_cast<float>(batch.size());
  double objective = std::log(static_cast<double>(contrast));
  for (std::size_t first = 0; first < batch.size(); first += most) {
    const std::size_t count = std::min(most, batch.size() - first);
    for (std::size_t shift = 0; shift < contrast; ++shift) {
      batch.write(first, count, shift, network_->inputs().from_row(shift * count));
    }
    const Block scores{network_->forward(weights_.values(), count * contrast).data, count};
    const Block slopes{network_->output_gradient().data, count};
    for (std::size_t i = 0; i < count; ++i) {
      float top = scores(0, i);
      for (std::size_t k = 1; k < contrast; ++k) top = std::max(top, scores(k, i));
      float sum = 0;
      for (std::size_t k = 0; k < contrast; ++k) {
        slopes(k, i) = weight_of(scores(k, i) - top);
        sum += slopes(k, i);
      }
      for (std::size_t k = 0; k < contrast; ++k) slopes(k, i) *= share / sum;
      slopes(0, i) -= share;
      objective += share * (scores(0, i) - top - std::log(sum));
    }
    network_->backward(weights_.gradient(), {});
  }
  return objective;
}

}  // namespace leaklab::neural
