// The value of a bound for a fixed critic, on rows that it was not trained on.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "neural/critic.hpp"

namespace leaklab::neural {

// A ReLU network grows without limit away from its data, and one outlier in a mean of exp(T) would
// decide the estimate. A critic held within a range chosen on other rows is still a critic, so the
// bounds stay bounds.
struct ScoreRange {
  double low = 0;
  double high = 0;
};

struct Score {
  double value = 0;
  double variance = 0;   // of `value` over samples, from each row's influence on it
  double objective = 0;  // what training raises; differs from `value` only for SMILE
  ScoreRange range;
  std::vector<double> influence{};  // of each row
};

// Sets each row against `shifts` others, at most size - 1. With no `range`, takes it from the true
// pairs scored here.
Score score_critic(Network& network, std::span<const float> weights, const Objective& objective,
                   const Pairs& pairs, std::size_t shifts, std::optional<ScoreRange> range = {});

}  // namespace leaklab::neural
