#include "neural/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include <leaklab/parallel.hpp>

namespace leaklab::neural {
namespace {

constexpr std::size_t kMostValidationRows = 5000;
constexpr std::size_t kMostStepsBetweenChecks = 200;
// A short table has an epoch a step, and would otherwise be given up before learning starts.
constexpr std::size_t kLeastStepsOfPatience = 200;
constexpr double kLeastProgress = 2e-4;

Pairs pairs_of(const Features& a, const Features& b, Rows rows) { return {{&a, rows}, {&b, rows}}; }

// Keeps the weights that did best on the validation rows, and says when to stop.
class Validation {
 public:
  Validation(const Training& training, const Pairs& pairs) : training_(training), pairs_(pairs) {}

  Check check(Critic& critic, std::size_t step) {
    const Objective& objective = training_.objective;
    const std::size_t shifts = objective.bound == Bound::infonce ? objective.negatives : 3;
    const auto weights = critic.weights().average();
    const Score score = score_critic(critic.network(), weights, objective, pairs_, shifts);
    if (score.objective > best_) {
      best_ = score.objective;
      range_ = score.range;
      weights_.assign(weights.begin(), weights.end());
    }
    ++idle_checks_;
    if (score.objective > last_progress_ + kLeastProgress) {
      last_progress_ = score.objective;
      last_progress_step_ = step;
      idle_checks_ = 0;
    }
    return {.validation = score.value, .best = best_};
  }

  bool stalled(std::size_t step) const {
    return training_.patience > 0 && idle_checks_ >= training_.patience &&
           step - last_progress_step_ >= kLeastStepsOfPatience;
  }

  const std::vector<float>& weights() const { return weights_; }
  ScoreRange range() const { return range_; }

 private:
  Training training_;
  Pairs pairs_;
  double best_ = std::numeric_limits<double>::lowest();
  double last_progress_ = std::numeric_limits<double>::lowest();
  std::size_t last_progress_step_ = 0;
  std::size_t idle_checks_ = 0;
  std::vector<float> weights_;
  ScoreRange range_;
};

// For a run that used up its epochs: was the last quarter of it still paying?
bool has_levelled_off(const std::vector<Check>& checks, std::size_t steps) {
  if (checks.size() < 4 || steps < kLeastStepsOfPatience) return false;
  const double last = checks.back().best;
  return last - checks[checks.size() * 3 / 4 - 1].best < std::max(0.003, 0.01 * last);
}

// Enough shuffles that their own noise is small beside that of the rows, at a bounded cost.
std::size_t shifts_for_scoring(const Training& training, std::size_t rows) {
  if (training.objective.bound == Bound::infonce) {
    return std::min(training.batch - 1, std::max<std::size_t>(16'000'000 / rows, 63));
  }
  return std::max<std::size_t>(640'000 / rows, 4);
}

}  // namespace

std::vector<Row> shuffled_rows(std::size_t count, Random& random) {
  std::vector<Row> rows(count);
  std::iota(rows.begin(), rows.end(), Row{0});
  random.shuffle(rows);
  return rows;
}

TrainedCritic train_critic(const Training& training, const Features& a, const Features& b,
                           Rows seen, Random random, const Context& context) {
  const Rows set_aside = seen.first(std::min(seen.size() / 5, kMostValidationRows));
  const Rows taught = seen.subspan(set_aside.size());
  const std::size_t batch = std::min(training.batch, taught.size());
  Batches batches(taught, batch);
  const std::size_t epoch_steps = batches.per_epoch();

  const Shape shape{a.width + b.width, training.layers, training.width, 1};
  const std::size_t contrast =
      training.objective.bound == Bound::infonce ? training.objective.negatives + 1 : 1;
  Critic critic(training.objective, make_network(shape, training.engine, batch * contrast),
                Weights(initial_weights(shape, 0.1, random),
                        {.square_momentum = square_momentum_for(batch)}));
  Validation validation(training, pairs_of(a, b, set_aside));

  std::vector<Check> checks;
  std::size_t step = 0;
  std::size_t unchecked_steps = 0;
  double objective_sum = 0;
  while (step / epoch_steps < training.epochs && !validation.stalled(step)) {
    context.stop_if_cancelled();
    objective_sum += critic.differentiate(pairs_of(a, b, batches.next(random)));
    critic.weights().descend(training.rate);
    ++step;
    if (++unchecked_steps < kMostStepsBetweenChecks && step % epoch_steps != 0) continue;

    Check check = validation.check(critic, step);
    check.epoch = static_cast<double>(step) / static_cast<double>(epoch_steps);
    check.training = objective_sum / static_cast<double>(unchecked_steps);
    if (!std::isfinite(check.training + check.validation)) {
      throw std::runtime_error("training diverged: lower `rate`, or do not set preprocess = none");
    }
    checks.push_back(check);
    objective_sum = 0;
    unchecked_steps = 0;
  }

  const bool converged = validation.stalled(step) || has_levelled_off(checks, step);
  return {training.objective, critic.take_network(), validation.weights(),
          validation.range(), std::move(checks),     converged};
}

std::vector<HeldOutScore> cross_fit(const Training& training, const Features& a, const Features& b,
                                    std::size_t rows, std::size_t folds, Context& context) {
  const std::vector<Row> order = shuffled_rows(rows, context.random());
  std::vector<std::uint64_t> seeds(folds);
  for (std::uint64_t& seed : seeds) seed = context.random().bits();

  std::vector<HeldOutScore> results(folds);
  parallel_for(folds, context.threads(), [&](std::size_t fold) {
    // Rotated, so that each fold also has validation rows of its own.
    std::vector<Row> rotated = order;
    const std::size_t first = fold * rows / folds;
    const std::size_t count = (fold + 1) * rows / folds - first;
    std::rotate(rotated.begin(), rotated.begin() + static_cast<std::ptrdiff_t>(first),
                rotated.end());
    TrainedCritic critic =
        train_critic(training, a, b, Rows(rotated).subspan(count), Random(seeds[fold]), context);
    const std::size_t shifts = std::min(shifts_for_scoring(training, rows), count - 1);
    results[fold] = {critic.score(pairs_of(a, b, Rows(rotated).first(count)), shifts), shifts,
                     std::move(critic.checks), critic.converged};
  });
  return results;
}

}  // namespace leaklab::neural
