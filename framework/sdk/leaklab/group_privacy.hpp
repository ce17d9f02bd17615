// What a claim of differential privacy promises of two rows that need not be neighbours.
#pragma once

#include <leaklab/handles.hpp>

#include <algorithm>
#include <cmath>

namespace leaklab {

// Between the two rows of `pair`, in their numeric columns.
inline double distance_within(FrameView pair, Claim::Neighbours norm) {
  double result = 0;
  for (const ColumnView column : pair) {
    const double gap = column.categorical() ? 0 : std::abs(column[0] - column[1]);
    if (norm == Claim::Neighbours::l1) result += gap;
    if (norm == Claim::Neighbours::l2) result = std::hypot(result, gap);
    if (norm == Claim::Neighbours::max) result = std::max(result, gap);
  }
  return result;
}

// The length of the shortest chain of neighbours from one row of `pair` to the other; at least 1.
inline double steps_within(FrameView pair, const Claim& claim) {
  constexpr double rounding = 1e-9;  // 0.1 and 0.4 are three steps of 0.1 apart, not four
  if (claim.neighbours == Claim::Neighbours::any || !(claim.sensitivity > 0)) return 1;
  const double steps = distance_within(pair, claim.neighbours) / claim.sensitivity;
  return std::max(1.0, std::ceil(steps - rounding));
}

// Each step multiplies a probability by at most e^epsilon and adds delta, so k steps give
// k epsilon and delta (1 + e^epsilon + ... + e^((k - 1) epsilon)).
inline Claim over_steps(Claim claim, double steps) {
  if (steps == 1 || std::isnan(claim.epsilon)) return claim;
  if (claim.delta > 0) {
    const double rest = std::expm1(-steps * claim.epsilon) / std::expm1(-claim.epsilon);
    claim.delta *= claim.epsilon > 0 ? std::exp((steps - 1) * claim.epsilon) * rest : steps;
  }
  claim.epsilon *= steps;
  claim.sensitivity *= steps;
  return claim;
}

inline bool promises_nothing(const Claim& claim) {
  return !(claim.delta < 1) || !std::isfinite(claim.epsilon);
}

}  // namespace leaklab
