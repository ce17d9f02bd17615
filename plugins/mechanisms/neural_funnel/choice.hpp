// Enforces the budget on the encoders that training passed through, and keeps the most useful.
#pragma once

#include <vector>

#include "audit.hpp"

namespace leaklab::funnel {

struct Candidate {
  Encoder encoder;
  Finding leakage;
  double utility = 0;
  double scale = 1;  // by which its gains were turned down
};

struct Jury {
  const neural::Features& data;
  const Audit& leakage;
  const Audit& utility;
  double budget;
};

Candidate best_within_budget(std::vector<Candidate> candidates, const Jury& jury,
                             const Context& context);

}  // namespace leaklab::funnel
