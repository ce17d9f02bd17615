// Enforces the budget on the encoders that training passed through, and keeps the most useful.
#include <algorithm>
#include <cmath>
#include <utility>

#include "audit.hpp"

namespace leaklab::funnel {
namespace {

constexpr int kMostTrials = 12;

Encoder scaled(Encoder encoder, double scale) {
  for (double& gain : encoder.gain) gain *= scale;
  return encoder;
}

double utility_of(const Encoder& encoder, const Jury& jury, const Context& context) {
  return jury.utility(encoder, encoder.encode(jury.data), context).information;
}

// Turns all gains down together until the audit passes. At zero nothing leaks, so this always ends
// within the budget, whatever training achieved.
Candidate projected(const Candidate& candidate, const Jury& jury, const Context& context) {
  Finding passing;
  Finding failing = candidate.leakage;
  double low = 0;
  double high = 1;
  for (int trial = 0; trial < kMostTrials; ++trial) {
    const double share =
        (0.99 * jury.budget - passing.guarded) / (failing.guarded - passing.guarded);
    // The secant alone crawls where leakage has levelled off, so every other trial is bolder.
    const double scale = low + (high - low) * (trial % 2 == 0 ? share : std::pow(share, 3));
    const Encoder encoder = scaled(candidate.encoder, scale);
    const Finding finding = jury.leakage(encoder, encoder.encode(jury.data), context);
    const bool passes = finding.guarded <= jury.budget;
    (passes ? low : high) = scale;
    (passes ? passing : failing) = finding;
    if (passing.guarded > 0.98 * jury.budget || high - low < 0.01 * high) break;
  }
  const Encoder encoder = scaled(candidate.encoder, low);
  return {encoder, passing, utility_of(encoder, jury, context), low};
}

}  // namespace

Candidate best_within_budget(std::vector<Candidate> candidates, const Jury& jury,
                             const Context& context) {
  for (Candidate& candidate : candidates) {
    candidate.utility = utility_of(candidate.encoder, jury, context);
  }
  // Scaling down only costs utility, so only a candidate that leads needs it.
  auto best = std::ranges::max_element(candidates, {}, &Candidate::utility);
  while (best->leakage.guarded > jury.budget) {
    *best = projected(*best, jury, context);
    best = std::ranges::max_element(candidates, {}, &Candidate::utility);
  }
  if (best->scale < 0.5) {
    context.warn(
        "training did not reach the budget, so the code was scaled down, at a cost in "
        "utility: try more rows, more `epochs`, fewer `outputs` or a larger `sigma`");
  }
  return std::move(*best);
}

}  // namespace leaklab::funnel
