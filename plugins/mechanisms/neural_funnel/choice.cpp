// Enforces the budget on the encoders that training passed through, and keeps the most useful.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <utility>

#include "audit.hpp"

namespace leaklab::funnel {
namespace {

constexpr int kMostTrials = 12;
// Encoders whose utilities differ by less are alike, and the one trained longer is kept.
constexpr double kClearGain = 0.01;

Encoder scaled(Encoder encoder, double scale) {
  for (double& gain : encoder.gain) gain *= scale;
  return encoder;
}

struct Trial {
  double scale = 0;
  Finding leakage{};
};

Trial try_scale(const Encoder& encoder, double scale, const Jury& jury, const Context& context) {
  const Encoder tried = scaled(encoder, scale);
  return {scale, jury.leakage(tried, tried.encode(jury.data), context)};
}

// A passing audit this near the budget leaves nothing worth a further trial, beside its margin.
double slack(const Finding& finding, double budget) {
  return std::max(0.1 * (finding.guarded - finding.information), 0.002 * budget);
}

bool leaves_room(const Trial& passing, double budget) {
  return passing.leakage.guarded < budget - slack(passing.leakage, budget);
}

double utility_of(const Encoder& encoder, const Jury& jury, const Context& context) {
  return jury.utility(encoder, encoder.encode(jury.data), context).information;
}

// Scales all gains together, between one that passes the audit and one that fails, until the audit
// only just passes. At zero nothing leaks, so this always ends within the budget.
Trial projected(const Encoder& encoder, Trial passing, Trial failing, const Jury& jury,
                const Context& context) {
  const double aim =
      jury.budget - std::min(slack(failing.leakage, jury.budget), 0.1 * jury.budget) / 2;
  for (int i = 0; i < kMostTrials && leaves_room(passing, jury.budget) &&
                  failing.scale - passing.scale > 0.003 * failing.scale;
       ++i) {
    const double share =
        (aim - passing.leakage.guarded) / (failing.leakage.guarded - passing.leakage.guarded);
    // The secant alone crawls where leakage has levelled off, so every other trial is bolder.
    const Trial trial = try_scale(
        encoder, std::lerp(passing.scale, failing.scale, i % 2 == 0 ? share : std::pow(share, 3)),
        jury, context);
    (trial.leakage.guarded <= jury.budget ? passing : failing) = trial;
  }
  return passing;
}

// Down to the budget, or up to it as far as the limit on each output's variance allows.
Trial at_budget(const Candidate& candidate, const Jury& jury, const Context& context) {
  if (candidate.leakage.guarded > jury.budget) {
    return projected(candidate.encoder, {}, {1, candidate.leakage}, jury, context);
  }
  const double most = 1 / std::ranges::max(candidate.encoder.gain);
  Trial passing{1, candidate.leakage};
  while (passing.scale < most && leaves_room(passing, jury.budget)) {
    const double step =
        std::max(jury.budget / std::max(passing.leakage.guarded, jury.budget / 2), 1.05);
    const Trial trial =
        try_scale(candidate.encoder, std::min(step * passing.scale, most), jury, context);
    if (trial.leakage.guarded > jury.budget) {
      return projected(candidate.encoder, passing, trial, jury, context);
    }
    passing = trial;
  }
  return passing;
}

Choice choice_at(const Encoder& encoder, const Trial& trial, const Jury& jury,
                 const Context& context) {
  const Encoder kept = scaled(encoder, trial.scale);
  return {kept, trial.leakage, utility_of(kept, jury, context), trial.scale};
}

}  // namespace

Choice best_within_budget(const std::vector<Candidate>& candidates, const Jury& jury,
                          const Context& context) {
  const Candidate& last = candidates.back();
  Choice best = choice_at(last.encoder, at_budget(last, jury, context), jury, context);
  for (const Candidate& earlier :
       std::span(candidates).first(candidates.size() - 1) | std::views::reverse) {
    // Scaling down only costs utility, so only a candidate that leads is worth it.
    const double to_beat = (1 + kClearGain) * best.utility;
    const double unscaled = utility_of(earlier.encoder, jury, context);
    if (unscaled <= to_beat) continue;
    const Trial trial = at_budget(earlier, jury, context);
    Choice rival = trial.scale == 1 ? Choice{earlier.encoder, trial.leakage, unscaled, 1}
                                    : choice_at(earlier.encoder, trial, jury, context);
    if (rival.utility > to_beat) best = std::move(rival);
  }
  if (best.scale < 0.5) {
    context.warn(
        "training did not settle at the budget, so the code was scaled down, at a cost in "
        "utility: try more rows, more `epochs`, fewer `outputs` or a larger `sigma`");
  }
  return best;
}

}  // namespace leaklab::funnel
