// The most I(X;Y) with I(S;Y) within a budget. This is not convex in the channel, but it is a
// linear program over all posteriors, solved by adding those that local searches find worth adding.
// It takes at most one output more than there are symbols.
#pragma once

#include "recoding/alphabet.hpp"

namespace leaklab::optimal {

// The channel's guarded leakage, at that `margin`, is within the budget. Each round searches from
// every pair of symbols and, unless the secret is binary, from `starts` random posteriors.
recoding::Channel most_utility(const recoding::Alphabet& alphabet, double budget, double margin,
                               std::size_t starts, Context& context);

}  // namespace leaklab::optimal
