// Independent draws of p(s|y) under the rows' own law, for bounds that hold for any number of them.
//
// A class with many different rows is dealt into parts, and the attacker is told which part the row
// came from. That is independent of the secret and can only help him, so the mean of any convex
// function of the posterior errs high. A rare class stays whole.
#pragma once

#include "terms.hpp"

namespace leaklab::bracket {

// An attacker who knows a row's group has the prior of that group.
struct Posteriors {
  std::size_t classes = 0;
  std::vector<double> shares;       // for each draw and class
  std::vector<double> divergences;  // of each draw, from its group's prior
  double ceiling = 0;               // no divergence exceeds it
  bool whole = true;                // no class was dealt into parts, so nothing errs high

  double at(std::size_t draw, std::size_t label) const { return shares[(draw * classes) + label]; }
};

struct PosteriorDraws {
  Posteriors pilot;  // sets the stakes of the bounds
  Posteriors main;
};

// Parts are made larger, within the effort allowed, while the divergence is well above `expected`.
PosteriorDraws draw_posteriors(const Problem& problem, const columns::Groups& classes,
                               const columns::Groups& groups, double expected, Context& context);

// The end on that flank for the expectation of the terms.
double end_of(std::span<const double> terms, std::span<const double> pilot, const Flank& flank);

}  // namespace leaklab::bracket
