// The best channel under each kind of budget. Each search is explained at the top of its own file.
#pragma once

#include "recoding/alphabet.hpp"

namespace leaklab::optimal {

struct Solution {
  recoding::Channel channel;
  double gap = 0;  // no channel within the limit leaks less than this one by more
};

// Sends each symbol to its nearest output.
recoding::Channel nearest_channel(const recoding::Matrix& distortion);

// The mean of `values`, which like `distortion` is indexed by symbol and output.
double expected(const recoding::Alphabet& alphabet, const recoding::Channel& channel,
                const recoding::Matrix& values);

// Gives the nearest channel if the limit leaves no choice.
Solution least_leakage(const recoding::Alphabet& alphabet, const recoding::Matrix& distortion,
                       double limit, double wanted_gap, const Context& context);

// The channel's guarded leakage, at that `margin`, is within the budget. Each round searches from
// every pair of symbols and, unless the secret is binary, from `starts` random posteriors.
recoding::Channel most_utility(const recoding::Alphabet& alphabet, double budget, double margin,
                               std::size_t starts, Context& context);

}  // namespace leaklab::optimal
