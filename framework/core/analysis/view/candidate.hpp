// A mechanism as the frontier sees it: one cell that `release` can take, and what that leaks.
#pragma once

#include "results/summary.hpp"

namespace leaklab::host {

struct Candidate {
  const Summary* any = nullptr;
  const CellResult* cell = nullptr;
  Estimate figure{};         // what stands behind `leakage`
  double leakage = unknown;  // an upper bound, or else the largest estimate
  double utility = unknown;
  bool utility_is_mean = false;  // over several repeats

  std::string name() const;  // with the cell's own tuned setting
};

// From all summaries of one mechanism. Utility is `metric` by `method`.
Candidate candidate_of(const Summaries& mechanism, const std::string& metric,
                       const std::string& method);

}  // namespace leaklab::host
