#include "neural/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tally/means.hpp"

namespace leaklab::neural {
namespace {

void evaluate(Network& network, std::span<const float> weights, const Pairs& pairs,
              std::size_t shift, std::vector<double>& scores) {
  for (std::size_t first = 0; first < pairs.size(); first += network.capacity()) {
    const std::size_t count = std::min(network.capacity(), pairs.size() - first);
    pairs.write(first, count, shift, network.inputs());
    std::copy_n(network.forward(weights, count).data, count, scores.data() + first);
  }
}

// Leaves room below the true pairs for those that never occur, but not so much that exp underflows.
ScoreRange range_of(const std::vector<double>& joint) {
  const auto [least, most] = std::minmax_element(joint.begin(), joint.end());
  return {std::max(*least - 10, *most - 500), *most};
}

double clamp(double score, ScoreRange range) {
  return std::min(std::max(score, range.low), range.high);
}

// Means of exp(T - top) over the shuffled pairs in which each row's A, or B, takes part.
struct Marginal {
  double top = 0;
  std::vector<double> by_a;
  std::vector<double> by_b;
  double logistic_loss = 0;
};

Marginal marginal_term(Network& network, std::span<const float> weights, const Objective& objective,
                       const Pairs& pairs, std::size_t shifts, ScoreRange range) {
  const std::size_t rows = pairs.size();
  const bool smile = objective.bound == Bound::smile;
  const ScoreRange clip = smile ? ScoreRange{-objective.clip, objective.clip} : range;
  Marginal marginal{clamp(range.high, clip), std::vector<double>(rows), std::vector<double>(rows)};
  const double share = 1 / static_cast<double>(shifts);
  std::vector<double> scores(rows);
  for (std::size_t shift = 1; shift <= shifts; ++shift) {
    evaluate(network, weights, pairs, shift, scores);
    for (std::size_t i = 0; i < rows; ++i) {
      const double score = clamp(scores[i], range);
      const double term = share * std::exp(clamp(score, clip) - marginal.top);
      marginal.by_a[i] += term;
      marginal.by_b[i + shift < rows ? i + shift : i + shift - rows] += term;
      if (smile) marginal.logistic_loss += share * softplus(score) / static_cast<double>(rows);
    }
  }
  return marginal;
}

}  // namespace

Score score_critic(Network& network, std::span<const float> weights, const Objective& objective,
                   const Pairs& pairs, std::size_t shifts, std::optional<ScoreRange> range) {
  shifts = std::min(shifts, pairs.size() - 1);
  std::vector<double> joint(pairs.size());
  evaluate(network, weights, pairs, 0, joint);
  Score score{.range = range ? *range : range_of(joint)};
  for (double& value : joint) value = clamp(value, score.range);
  const Marginal marginal = marginal_term(network, weights, objective, pairs, shifts, score.range);

  std::vector<double>& influence = score.influence;
  influence.resize(joint.size());
  if (objective.bound == Bound::infonce) {
    const auto others = static_cast<double>(shifts);
    for (std::size_t i = 0; i < joint.size(); ++i) {
      const double own = joint[i] - marginal.top;
      influence[i] = own - std::log((std::exp(own) + others * marginal.by_a[i]) / (others + 1));
    }
    score.value = tally::mean(influence);
  } else {
    const double mean = tally::mean(marginal.by_a);
    const bool nwj = objective.bound == Bound::nwj;
    const double slope = nwj ? std::exp(marginal.top - 1) : 1 / mean;
    score.value = tally::mean(joint) - (nwj ? slope * mean : marginal.top + std::log(mean));
    for (std::size_t i = 0; i < joint.size(); ++i) {
      influence[i] = joint[i] - slope * (marginal.by_a[i] + marginal.by_b[i]);
    }
  }
  score.variance = tally::variance(influence) / static_cast<double>(influence.size());

  score.objective = score.value;
  if (objective.bound == Bound::smile) {
    for (double& value : joint) value = softplus(-value);
    score.objective = 2 * std::numbers::ln2 - tally::mean(joint) - marginal.logistic_loss;
  }
  return score;
}

}  // namespace leaklab::neural
