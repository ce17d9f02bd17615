// Trains a critic with early stopping, and scores it on rows that it never saw.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <leaklab/context.hpp>

#include "neural/critic.hpp"
#include "neural/scoring.hpp"

namespace leaklab::neural {

struct Training {
  Objective objective{};
  Engine engine = Engine::fused;
  std::size_t layers = 2;
  std::size_t width = 64;
  double rate = 0.002;
  std::size_t batch = 256;
  std::size_t epochs = 500;
  std::size_t patience = 15;  // checks without progress before stopping; 0 never stops early
};

// Whole batches of the rows, shuffled afresh for each epoch.
class Batches {
 public:
  Batches(Rows rows, std::size_t size) : order_(rows.begin(), rows.end()), size_(size) {}

  std::size_t per_epoch() const { return order_.size() / size_; }

  Rows next(Random& random) {
    if (taken_ % per_epoch() == 0) random.shuffle(order_);
    return Rows(order_).subspan(taken_++ % per_epoch() * size_, size_);
  }

 private:
  std::vector<Row> order_;
  std::size_t size_;
  std::size_t taken_ = 0;
};

// The state of training at the end of an epoch, or sooner if epochs are long.
struct Check {
  double epoch = 0;
  double training = 0;    // the objective, averaged over the batches since the last check
  double validation = 0;  // the bound, on rows set aside to choose when to stop
  double best = 0;        // the largest validation objective so far
};

// The weights that did best on the validation rows.
struct TrainedCritic {
  Objective objective;
  std::unique_ptr<Network> network;
  std::vector<float> weights{};
  ScoreRange range{};
  std::vector<Check> checks{};
  bool converged = true;

  // Sets each pair against up to `shifts` shuffles. The rows must be in random order.
  Score score(const Pairs& pairs, std::size_t shifts) const {
    return score_critic(*network, weights, objective, pairs, shifts, range);
  }
};

struct HeldOutScore {
  Score score;
  std::size_t shifts = 0;  // the shuffled pairs that each scored row was set against
  std::vector<Check> checks;
  bool converged = true;
};

// Fewer cannot be split three ways.
inline constexpr std::size_t kLeastTrainingRows = 10;

// Learns from `seen`, which must be in random order, and of which a fifth chooses when to stop.
TrainedCritic train_critic(const Training& training, const Features& a, const Features& b,
                           Rows seen, Random random, const Context& context);

// Each of `folds` random parts is scored by a critic trained on the others. The folds share the
// context's threads.
std::vector<HeldOutScore> cross_fit(const Training& training, const Features& a, const Features& b,
                                    std::size_t rows, std::size_t folds, Context& context);

std::vector<Row> shuffled_rows(std::size_t count, Random& random);

}  // namespace leaklab::neural
