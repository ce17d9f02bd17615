// Leakage of a continuous secret, from a source that can draw X given S.
//
// A good average for p(y|s) takes thousands of draws for each secret, so it is made in two levels:
// a rough one over a few draws for every row, which errs high, and its mean error, measured on a
// few hundred secrets whose many releases share one large pool of draws.
#pragma once

#include "terms.hpp"

namespace leaklab::bracket {

struct Levels {
  Terms rough;
  Terms correction;  // independent of `rough`, and to be added to it
};

// `utility` holds the utility terms of `draws`.
Levels conditional_terms(const Problem& problem, const Draws& draws, const Terms& utility,
                         Context& context);

}  // namespace leaklab::bracket
