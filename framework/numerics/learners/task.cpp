#include "learners/task.hpp"

#include <cmath>

#include "tally/means.hpp"

namespace leaklab::learners {

std::vector<double> prior_of(const Variable& label, const Split& split) {
  if (!label.categorical()) return {tally::mean(std::span(label.values).first(split.training))};
  const double total = static_cast<double>(split.training) + static_cast<double>(label.classes) / 2;
  std::vector<double> shares(label.classes, 0.5);
  for (std::size_t row = 0; row < split.training; ++row) ++shares[label.code(row)];
  for (double& share : shares) share /= total;
  return shares;
}

std::size_t score_count(const Variable& label) { return label.classes <= 2 ? 1 : label.classes; }

std::vector<double> prior_scores(const Variable& label, const Split& split) {
  std::vector<double> scores = prior_of(label, split);
  if (label.classes == 2) return {std::log(scores[1] / scores[0])};
  if (label.categorical()) {
    for (double& score : scores) score = std::log(score);
  }
  return scores;
}

Guess guess_from(std::span<const double> scores, const Variable& label, std::size_t row,
                 std::span<double> expected) {
  if (!label.categorical()) {
    expected[0] = scores[0];
    const double error = scores[0] - label.values[row];
    return {scores[0], error * error};
  }
  if (label.classes == 2) {
    const double likelier = scores[0] > 0 ? 1 : 0;
    const double odds_against = std::exp(-std::abs(scores[0]));
    expected[0] = (likelier == 1 ? 1 : odds_against) / (1 + odds_against);
    const double miss = likelier == label.values[row] ? 0 : std::abs(scores[0]);
    return {likelier, miss + std::log1p(odds_against), expected[0]};
  }
  const auto top = std::ranges::max_element(scores);
  double total = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) total += expected[i] = std::exp(scores[i] - *top);
  for (double& probability : expected) probability /= total;
  return {static_cast<double>(top - scores.begin()),
          std::log(total) + *top - scores[label.code(row)]};
}

double validation_loss(const Guesses& guesses, const Split& split) {
  double total = 0;
  for (std::size_t i = 0; i < split.validation; ++i) total += guesses[i].loss;
  return total / static_cast<double>(split.validation);
}

}  // namespace leaklab::learners
