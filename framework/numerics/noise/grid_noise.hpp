// Exact integer noise on a grid, whose claims hold for the very bits of the output. Under bounds,
// nothing here depends on the data, not even on whether a column holds whole numbers.
#pragma once

#include "noise/channel.hpp"
#include "noise/request.hpp"

namespace leaklab::noise {

Channels grid_channels(const Request& request, const std::vector<Column>& columns);
Claim grid_claim(const Request& request, const std::vector<Column>& columns);

}  // namespace leaklab::noise
