// The Monte Carlo bracket: releases are drawn, p(y|x) is summed over the rows for each, and the
// sums are paired into terms that err low and terms that err high.
#pragma once

#include <functional>
#include <leaklab/handles.hpp>

#include "mixture.hpp"

namespace leaklab::bracket {

inline constexpr std::size_t first_strata = 512;

// One lower and one upper term for each release. Terms of different batches are independent.
struct Terms {
  std::vector<double> lower{};
  std::vector<double> upper{};
  std::size_t batch = 1;
  double ceiling = 0;              // an upper term may be this large, even if none that was seen is
  std::vector<double> personal{};  // ln p(y|s) - ln p(y), where it is known
};

// A mean, and how far it may be from its expectation on the side that matters.
struct End {
  double mean = 0;
  double margin = 0;
};

struct Ends {
  End lower;
  End upper;
};

// Each end may fail with probability (1 - confidence) / 2. The margin is Student's, on the means of
// the batches, joined with room for terms so rare that none was drawn.
Ends ends_of(const Terms& terms, double confidence);

// The ends of a sum of two independent parts.
Ends operator+(const Ends& first, const Ends& second);

struct Problem {
  const Cell& cell;
  bool finite;  // the law is that of the cell's rows, not one that they were drawn from
  double confidence;
  double effort;
};

struct Draws {
  std::vector<std::size_t> origins;
  Frame release;
  std::vector<Sums> sums;
  std::size_t batch = 1;
  std::size_t strata = 0;
};

using Pairing = std::function<Terms(const Draws&)>;

// Uses as many strata as it takes, within the effort allowed, for the gap between the terms that
// `pair` makes to be small beside their Monte Carlo error.
Draws draw_enough(const Problem& problem, const columns::Groups& classes, const Pairing& pair,
                  Context& context);

// ln p(y|x) - ln p(y)
Terms utility_terms(const Problem& problem, const Draws& draws, Context& context);

// ln p(s|y) - ln p(s), where the secret is the class. No term exceeds -ln p(s), and no upper term's
// expectation exceeds that of utility's lower term, so H(S) and utility cap the leakage.
Terms class_terms(const Problem& problem, const Draws& draws, const columns::Groups& classes);

}  // namespace leaklab::bracket
