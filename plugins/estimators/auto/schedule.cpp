#include "schedule.hpp"

#include <algorithm>
#include <cmath>

#include "numerics.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kPatience = 4;  // the rounds over which progress is judged
constexpr std::size_t kMostLevelRounds = 30;
constexpr double kRate = 0.012;
constexpr double kWarmUpSteps = 30;

}  // namespace

Schedule::Schedule(std::size_t rows, double rival, double start)
    : steps_per_round_(static_cast<std::size_t>(std::clamp(std::sqrt(real(rows)), 30.0, 300.0))),
      rival_(rival),
      bests_{start} {}

std::vector<double> Schedule::next_rates() const {
  std::vector<double> rates;
  for (std::size_t i = 0; i < steps_per_round_; ++i) {
    const double round = real(rounds()) + real(i) / real(steps_per_round_);
    const double warm_up = std::min(real(rounds() * steps_per_round_ + i + 1) / kWarmUpSteps, 1.0);
    const double decay = end_ == 0 ? 1 : (real(end_) - round) / real(end_ - level_rounds_);
    rates.push_back(kRate * warm_up * decay);
  }
  return rates;
}

bool Schedule::record(double score) {
  const bool best = score > bests_.back();
  bests_.push_back(best ? score : bests_.back());
  if (end_ == 0) {
    if (rounds() > kPatience) consider_ending();
  } else if (!strong() && rounds() >= level_rounds_ + kPatience &&
             bests_[rounds() - kPatience] == bests_.back()) {
    end_ = rounds();
  }
  return best;
}

void Schedule::consider_ending() {
  const double best = bests_.back();
  // Scores of strong dependence are noisy, and rise most once the rate falls.
  const std::size_t window = strong() ? std::min(2 * kPatience, rounds()) : kPatience;
  const double gain = best - bests_[rounds() - window];
  const double small = 0.002 * (1 + best);
  const bool hopeless = best + 4 * gain < 0.95 * rival_;
  if (gain > small && !hopeless && rounds() < (strong() ? 3 : 2) * kMostLevelRounds / 2) return;
  cut_short_ = !hopeless && gain > 5 * small;
  level_rounds_ = rounds();
  const bool worth_finishing = !hopeless && best - bests_.front() > small;
  end_ = rounds() + (worth_finishing ? std::max(strong() ? rounds() : rounds() / 2, kPatience) : 0);
}

}  // namespace leaklab::automatic
