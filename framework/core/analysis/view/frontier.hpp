// The frontier: at each budget, the mechanism that keeps most utility.
#pragma once

#include "results/summary.hpp"

namespace leaklab::host {

struct FrontierOptions {
  std::string utility = "utility";  // the metric to rank by
  bool lower_is_better = false;
  std::vector<double> budgets{};  // none: those in the results, or else every efficient point
};

// A table for leakage budgets and one for distortion budgets; either may have no rows.
std::vector<Table> frontier_tables(const Summaries& summaries, const FrontierOptions& options);

}  // namespace leaklab::host
