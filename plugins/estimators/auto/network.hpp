// A learned critic, cross-fitted: each fifth of the rows is scored by a network that was trained on
// the others. Training starts from the Gaussian critic, and goes on while the held-out score rises.
#pragma once

#include <leaklab/context.hpp>

#include "candidate.hpp"
#include "links.hpp"

namespace leaklab::automatic {

inline constexpr std::size_t kLeastNetworkRows = 50;

// `rival` is the best value so far; training gives up sooner when it stays far behind that.
Candidate network_candidate(const Problem& problem, const Links& links, double rival,
                            Context& context);

}  // namespace leaklab::automatic
