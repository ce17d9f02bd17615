// I(A;Y) by summation, where the law of (A, X) is a finite list and Y takes finitely many values.
#pragma once

#include <cmath>
#include <leaklab/handles.hpp>
#include <optional>
#include <span>
#include <vector>

namespace leaklab::bracket {

struct Outcome {
  double information = 0;  // ln p(y|a) - ln p(y)
  double probability = 0;
};

// Rows of (A, X), equally likely unless `weights` says.
struct FiniteLaw {
  FrameView subject;
  FrameView data;
  std::span<const double> weights{};
  bool mean_only = false;  // so outcomes may be pooled, and need no memory each
};

// Sums over the releases, for one value a of A.
struct OfSubject {
  double information = 0;  // of p(a, y) (ln p(y|a) - ln p(y))
  double excess = 0;       // of p(a, y) - p(a) p(y), where that is positive

  void add(const Outcome& outcome) {
    information += outcome.probability * outcome.information;
    if (outcome.information > 0) excess -= outcome.probability * std::expm1(-outcome.information);
  }
};

struct Listing {
  std::vector<Outcome> outcomes;      // at most one for each pair of A and Y
  double unlisted = 0;                // the most that releases too rare to be found can add
  bool complete = true;               // the releases were enumerated, not found by drawing
  double missing = 0;                 // the probability of those that were not found
  std::vector<OfSubject> subjects{};  // in the order of tally::distinct_rows; none if `mean_only`
};

// Gives nothing unless the mechanism is deterministic, or has few enough outputs to list.
std::optional<Listing> list_outcomes(const FiniteLaw& law, const Mechanism& mechanism,
                                     Context& context);

// Gives nothing unless the mechanism keeps each category of the only column, or else answers with
// any other alike. `released` has the release's columns.
std::optional<Listing> list_responses(const FiniteLaw& law, const Mechanism& mechanism,
                                      FrameView released, Context& context);

}  // namespace leaklab::bracket
