// The least I(S;Y) with the expected distortion within a limit. This is convex in the channel, and
// is solved by mirror descent. For any posteriors q, I(S;Y) ≥ E ln q(s|y) / p(s), which is linear
// in the channel; its least value under the limit shows how far the optimum can still be.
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

}  // namespace leaklab::optimal
