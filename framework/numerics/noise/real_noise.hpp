// Floating-point noise, for simulation. Its claims hold for real numbers only: the low bits of an
// output can betray the input (Mironov 2012).
#pragma once

#include "noise/channel.hpp"
#include "noise/request.hpp"

namespace leaklab::noise {

// The size of the noise in a column whose unit is 1.
double real_size(const Request& request);

Channels real_channels(const Request& request, const std::vector<Column>& columns);
Claim real_claim(const Request& request, const std::vector<Column>& columns);

}  // namespace leaklab::noise
