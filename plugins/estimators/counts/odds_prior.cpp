#include "odds_prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "information/numerics.hpp"

namespace leaklab::information {
namespace {

// A gamma law for most cells, and a second for a few crowded ones such as a diagonal. All are
// logarithms, chosen so that the counts pin each down nearly on its own.
enum Knob : std::size_t { kMean, kShape, kCrowdedOdds, kCrowdedMean, kCrowdedShape, kKnobCount };
using Knobs = std::array<double, kKnobCount>;

void add_gamma(OnGrid& prior, double weight, double log_mean, double log_shape) {
  const double shape = std::exp(std::clamp(log_shape, -8.0, 6.0));
  OnGrid mass{};
  for (std::size_t point = 0; point < kGridSize; ++point) {
    const double offset = log_odds_ratio(point) - log_mean;
    const double step = log_odds_ratio(point + 1) - log_odds_ratio(point);
    // The first point also stands for all that lies below the grid.
    const double width = point == 0 ? step + 1 / shape : step;
    mass[point] = width * std::exp(std::max(shape * (1 + offset - std::exp(offset)), -200.0));
  }
  const double total = std::accumulate(mass.begin(), mass.end(), 0.0);
  for (std::size_t point = 0; point < kGridSize; ++point) {
    prior[point] += weight * mass[point] / total;
  }
}

OnGrid prior_of(const Knobs& knobs) {
  const double row_share = 1 / (1 + std::exp(-knobs[kCrowdedOdds]));
  const double cell_share = std::min(row_share * std::exp(knobs[kMean] - knobs[kCrowdedMean]), 0.9);
  OnGrid prior{};
  prior.fill(1e-14);
  add_gamma(prior, 1 - cell_share, knobs[kMean] + std::log((1 - row_share) / (1 - cell_share)),
            knobs[kShape]);
  add_gamma(prior, cell_share, knobs[kCrowdedMean], knobs[kCrowdedShape]);
  return prior;
}

double chance_of(const OnGrid& prior, const CellEvidence& evidence) {
  return std::inner_product(prior.begin(), prior.end(), evidence.likelihood.begin(), 0.0);
}

struct Fit {
  Knobs knobs{};
  double likelihood = 0;
};

Fit judged(const Knobs& knobs, const std::vector<CellEvidence>& table) {
  const OnGrid prior = prior_of(knobs);
  Fit fit{knobs};
  for (const CellEvidence& evidence : table) {
    fit.likelihood += evidence.cells * std::log(chance_of(prior, evidence));
  }
  return fit;
}

// Coordinate search on the first `free` knobs, with a step for each that grows while it pays.
Fit climbed(const Knobs& start, std::size_t free, const std::vector<CellEvidence>& table) {
  Fit best = judged(start, table);
  Knobs steps{0.1, 1, 1, 0.5, 1};
  for (int round = 0; round < 80; ++round) {
    for (std::size_t knob = 0; knob < free; ++knob) {
      Knobs moved = best.knobs;
      moved[knob] += steps[knob];
      const Fit trial = judged(moved, table);
      const bool better = trial.likelihood > best.likelihood + 1e-4;
      if (better) best = trial;
      steps[knob] = std::clamp(steps[knob] * (better ? 2 : -0.7), -2.0, 2.0);
    }
  }
  return best;
}

}  // namespace

double log_odds_ratio(std::size_t point) { return 2 * std::sinh((real(point) - 36) / 16); }

OnGrid posterior(const OnGrid& prior, const CellEvidence& evidence) {
  const double total = chance_of(prior, evidence);
  OnGrid shares{};
  for (std::size_t point = 0; point < kGridSize; ++point) {
    shares[point] = prior[point] * evidence.likelihood[point] / total;
  }
  return shares;
}

// Small counts leave a free-form prior undecided, and expectation-maximisation then stays near its
// start. So it starts from the best gamma mixture, and only mends what that cannot fit.
OnGrid fitted_prior(const std::vector<CellEvidence>& table) {
  constexpr double kPriceOfSecondLaw = 4;
  Fit best = climbed({0, 0, -30, 0, 0}, 2, table);
  best.likelihood += kPriceOfSecondLaw;
  for (const double crowded_mean : {1.5, 4.0, 8.0}) {
    const Fit trial = climbed({0, 3, -1, crowded_mean, 2}, kKnobCount, table);
    if (trial.likelihood > best.likelihood) best = trial;
  }
  OnGrid prior = prior_of(best.knobs);
  for (int round = 0; round < 40; ++round) {
    OnGrid next{};
    next.fill(1e-30);
    for (const CellEvidence& evidence : table) {
      const OnGrid shares = posterior(prior, evidence);
      for (std::size_t i = 0; i < kGridSize; ++i) next[i] += evidence.cells * shares[i];
    }
    prior = next;
  }
  return prior;
}

}  // namespace leaklab::information
