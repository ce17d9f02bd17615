// How long and how fast to train, in rounds: the rate stays level while the held-out score climbs,
// and then falls to zero.
#pragma once

#include <cstddef>
#include <vector>

namespace leaklab::automatic {

// From this many nats on, a batch of random rows is too easy and a small block too low a ceiling.
inline constexpr double kStrong = 2.5;

class Schedule {
 public:
  // `rival` is the value to beat, and `start` the score before training.
  Schedule(std::size_t rows, double rival, double start);

  [[nodiscard]] bool finished() const { return end_ > 0 && rounds() >= end_; }
  [[nodiscard]] bool strong() const { return bests_.back() > kStrong; }

  // Whether the limit on rounds came while the score was still climbing fast.
  [[nodiscard]] bool cut_short() const { return cut_short_; }

  [[nodiscard]] std::vector<double> next_rates() const;

  // Takes the score after a round, and tells whether it is the best yet.
  bool record(double score);

 private:
  [[nodiscard]] std::size_t rounds() const { return bests_.size() - 1; }
  void consider_ending();

  std::size_t steps_per_round_;
  double rival_;
  std::vector<double> bests_;
  std::size_t level_rounds_ = 0;
  std::size_t end_ = 0;
  bool cut_short_ = false;
};

}  // namespace leaklab::automatic
