#pragma once

#include <algorithm>
#include <limits>

#include "information/numerics.hpp"

namespace leaklab::information {

// From this many nats on, a batch of random rows is too easy and a small block too low a ceiling.
inline constexpr double kStrong = 2.5;
inline constexpr std::size_t kPatience = 4;  // the rounds over which progress is judged
inline constexpr std::size_t kMostLevelRounds = 30;
inline constexpr double kRate = 0.012;
inline constexpr double kWarmUpSteps = 30;

// How long and how fast to train, in rounds: the rate stays level while the validation score
// climbs, and then falls to zero.
class Schedule {
 public:
  // `start` is the score before training.
  Schedule(std::size_t rows, double start)
      : steps_per_round_(static_cast<std::size_t>(std::clamp(std::sqrt(real(rows)), 30.0, 300.0))),
        start_(start),
        bests_{-std::numeric_limits<double>::infinity()} {}

  [[nodiscard]] bool finished() const { return end_ > 0 && rounds() >= end_; }
  [[nodiscard]] bool strong() const { return std::max(start_, bests_.back()) > kStrong; }

  // Whether the limit on rounds came while the score was still climbing fast.
  [[nodiscard]] bool cut_short() const { return cut_short_; }

  [[nodiscard]] std::vector<double> next_rates() const {
    std::vector<double> rates;
    for (std::size_t i = 0; i < steps_per_round_; ++i) {
      const double round = real(rounds()) + real(i) / real(steps_per_round_);
      const double warm_up =
          std::min(real(rounds() * steps_per_round_ + i + 1) / kWarmUpSteps, 1.0);
      const double decay = end_ == 0 ? 1 : (real(end_) - round) / real(end_ - level_rounds_);
      rates.push_back(kRate * warm_up * decay);
    }
    return rates;
  }

  // Takes the score after a round, and tells whether it is the best yet.
  bool record(double score) {
    const bool best = score > std::max(start_, bests_.back());
    bests_.push_back(std::max(bests_.back(), score));
    if (end_ == 0) {
      if (rounds() > kPatience) consider_ending();
    } else if (!strong() && rounds() >= level_rounds_ + kPatience &&
               bests_[rounds() - kPatience] == bests_.back()) {
      end_ = rounds();
    }
    return best;
  }

 private:
  [[nodiscard]] std::size_t rounds() const { return bests_.size() - 1; }

  void consider_ending() {
    const double best = bests_.back();
    // Scores of strong dependence are noisy, and rise most once the rate falls.
    const std::size_t window = strong() ? std::min(2 * kPatience, rounds() - 1) : kPatience;
    const double gain = best - bests_[rounds() - window];
    const double small = 0.002 * (1 + std::abs(best));
    const bool hopeless = best + 4 * gain < 0.95 * start_;
    if (gain > small && !hopeless && rounds() < (strong() ? 3 : 2) * kMostLevelRounds / 2) return;
    cut_short_ = !hopeless && gain > 5 * small;
    level_rounds_ = rounds();
    const bool worth_finishing = !hopeless && (strong() || best - start_ > small);
    end_ =
        rounds() + (worth_finishing ? std::max(strong() ? rounds() : rounds() / 2, kPatience) : 0);
  }

  std::size_t steps_per_round_;
  double start_;
  // After each round. The start is left out, since training may dip below it before it climbs.
  std::vector<double> bests_;
  std::size_t level_rounds_ = 0;
  std::size_t end_ = 0;
  bool cut_short_ = false;
};

}  // namespace leaklab::information
