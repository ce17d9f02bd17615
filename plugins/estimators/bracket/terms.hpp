// The Monte Carlo bracket: releases are drawn, p(y|x) is summed over the rows for each, and the
// sums are paired into terms that err low and terms that err high.
#pragma once

#include <functional>
#include <leaklab/handles.hpp>
#include <optional>

#include "margins.hpp"
#include "mixture.hpp"

namespace leaklab::bracket {

inline constexpr std::size_t first_strata = 512;

// One lower and one upper term for each release. Terms of different batches are independent.
struct Terms {
  std::vector<double> lower{};
  std::vector<double> upper{};
  std::size_t batch = 1;
  double floor = 0;                // a lower term may be this small, even if none that was seen is
  double ceiling = 0;              // and an upper term this large
  std::optional<Pilot> pilot{};    // that of the draws; with one, no term passes those two limits
  std::vector<double> personal{};  // ln p(y|s) - ln p(y), where it is known
};

struct Ends {
  End lower;
  End upper;
};

// Each end may fail with probability (1 - confidence) / 2.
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
  // Only for a table whose sums are exact. Then no two terms share a random row, and none errs.
  std::optional<Pilot> pilot;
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

// Leakage of a continuous secret, from a source that can draw X given S.
struct Levels {
  Terms rough;
  Terms correction;  // independent of `rough`, and to be added to it
};

// `utility` holds the utility terms of `draws`.
Levels conditional_terms(const Problem& problem, const Draws& draws, const Terms& utility,
                         Context& context);

}  // namespace leaklab::bracket
