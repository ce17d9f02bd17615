// The critic of one fold: two encoders, trained by InfoNCE on some rows.
#pragma once

#include <cstddef>
#include <leaklab/random.hpp>
#include <span>
#include <vector>

#include "encoder.hpp"
#include "information/bounds.hpp"
#include "information/links.hpp"
#include "neural/weights.hpp"

namespace leaklab::information {

class Learner {
 public:
  // It starts with the Gaussian critic as the kept one.
  Learner(const Problem& problem, const Links& links, Rows training, Random random);

  // One step for each rate. When dependence is strong, rows drawn at random are too easy to tell
  // apart to teach anything, so with `strong` most batches are neighbourhoods.
  void train(std::span<const double> rates, bool strong);

  // Keeps the current weights, which are a moving average of those in training.
  void keep();

  enum class Version : bool { current, kept };
  Critic critic(std::span<const std::size_t> rows, Version version);

 private:
  struct Half {
    Encoder encoder;
    std::vector<float> inputs;  // row by row
    neural::Weights weights;
    std::vector<float> kept;
    Panel back;

    void load(std::span<const std::size_t> rows);
  };

  // `b_weight` is the share of the loss that comes from picking B's row given A's.
  void step(std::span<const std::size_t> rows, float b_weight, double rate);
  Embedding embed(Half& half, std::span<const std::size_t> rows, Version version) const;
  [[nodiscard]] float lasso() const;
  std::span<const std::size_t> next_batch();
  Rows neighbourhoods(Half& half, std::size_t batches);

  Random random_;
  Rows training_;
  std::size_t batch_ = 0;
  std::size_t position_ = 0;
  std::size_t steps_ = 0;
  bool strong_ = false;
  std::vector<Half> halves_;
  Panel swapped_, scores_, score_back_;
};

}  // namespace leaklab::information
