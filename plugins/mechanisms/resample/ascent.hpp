// Finds the channel: the most utility whose guarded leakage is within a budget.
//
// With q(c|x) a softmax over features of x, utility and leakage depend on q only through the sums
// of feature times q, so their gradient in q(c|x) is linear in the features too. A step of mirror
// ascent therefore adds that gradient to the weights, and no softmax of another form would do
// better. It is k-means with a price on leakage, and like it finds a local optimum.
#pragma once

#include <leaklab/context.hpp>

#include "guard.hpp"
#include "softmax.hpp"

namespace leaklab::resample {

// Feature 0 is 1 in every row. Those of the columns follow, then the target's, then the secret's.
struct Problem {
  Features features{};
  std::vector<double>
      worth{};  // of the variance between cells, for each feature up to the target's
  std::size_t target_classes = 0;
  double target_worth = 0;  // of a nat about the target
  // For each feature of the secret, a number for what the release shows beside the cell.
  std::vector<std::size_t> shown{};
  double softness = 0;  // the worth of a nat of randomness, which keeps the weights finite
};

struct Solution {
  Matrix weights{};              // [feature][cell]
  std::vector<double> shares{};  // of the cells
  double erasure = 0;            // how often the cell is drawn from `shares`, whatever the row
  double utility = 0;
  Leakage leakage{};
};

// Doubles the cells for as long as that gains: more of them keep more, but need a wider margin.
// Gives a single cell if even that is beyond the budget, which may be infinite.
Solution solve(const Problem& problem, const Guard& guard, double budget, std::size_t most_cells,
               Context& context);

}  // namespace leaklab::resample
