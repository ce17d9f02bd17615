#include "learners/boosting.hpp"

#include <leaklab/parallel.hpp>
#include <limits>

namespace leaklab::learners {
namespace {

// Writes the training rows' slopes, score by score, and gives the guesses on the other rows.
Guesses evaluate(std::span<const double> scores, const Variable& label, const Split& split,
                 std::vector<std::vector<Slope>>& slopes) {
  const std::size_t width = slopes.size();
  std::vector<double> expected(width);
  Guesses guesses;
  for (std::size_t row = 0; row < split.rows(); ++row) {
    const Guess guess = guess_from(scores.subspan(row * width, width), label, row, expected);
    if (row >= split.training) {
      guesses.push_back(guess);
      continue;
    }
    for (std::size_t i = 0; i < width; ++i) {
      const double curvature = label.categorical() ? expected[i] * (1 - expected[i]) : 1;
      slopes[i][row] = {expected[i] - observed(label, row, i), curvature, 1};
    }
  }
  return guesses;
}

}  // namespace

Guesses boosted_guesses(const Bins& bins, const Variable& label, const Context& context) {
  constexpr int most_rounds = 400;
  constexpr double least_gain = 1e-4;
  constexpr double longest_step = 5;  // in log odds, where a rare class has almost no curvature
  const Split& split = bins.split;
  const std::size_t width = score_count(label);
  // A round grows a tree for each class, so many classes take fewer and longer steps.
  const double rate = width == 1 ? 0.1 : 0.25;
  const int patience = width == 1 ? 10 : 3;
  const double limit = label.categorical() ? longest_step : std::numeric_limits<double>::max();

  const std::vector<double> prior = prior_scores(label, split);
  std::vector<double> scores;
  for (std::size_t row = 0; row < split.rows(); ++row) {
    scores.insert(scores.end(), prior.begin(), prior.end());
  }
  std::vector slopes(width, std::vector<Slope>(split.training));
  Guesses best = evaluate(scores, label, split, slopes);
  for (int round = 0, idle = 0; round < most_rounds && idle < patience; ++round) {
    context.stop_if_cancelled();
    parallel_for(width, context.threads(), [&](std::size_t score) {
      const std::vector<double> steps = tree_steps(bins, slopes[score]);
      for (std::size_t row = 0; row < steps.size(); ++row) {
        scores[row * width + score] += rate * std::clamp(steps[row], -limit, limit);
      }
    });
    Guesses guesses = evaluate(scores, label, split, slopes);
    const double gain = validation_loss(best, split) - validation_loss(guesses, split);
    idle = gain > least_gain ? 0 : idle + 1;
    if (gain > 0) best = std::move(guesses);
  }
  return best;
}

}  // namespace leaklab::learners
