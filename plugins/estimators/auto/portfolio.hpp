// Tries the methods that suit the data. Each reads low where it does not fit, so the answer is the
// largest value, after each has been marked down for its own noise.
#pragma once

#include <leaklab/context.hpp>
#include <vector>

#include "candidate.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

// The chosen candidate comes first.
std::vector<Candidate> ranked_candidates(const Problem& problem, Context& context);

}  // namespace leaklab::automatic
