// Summation in linear time for randomized response on one column, where the plain sum is quadratic
// in the categories.
#pragma once

#include "exact.hpp"

namespace leaklab::bracket {

// Gives nothing unless the mechanism keeps each category of the only column, or else answers with
// any other alike. `released` has the release's columns.
std::optional<Listing> list_responses(const FiniteLaw& law, const Mechanism& mechanism,
                                      FrameView released, Context& context);

}  // namespace leaklab::bracket
