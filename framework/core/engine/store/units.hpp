// Results in another unit of information.
#pragma once

#include "results/results.hpp"

namespace leaklab::host {

// "nats" or "bits"; "" if the results hold no information.
std::string information_unit(const Results& results);

// Converts each number that is information, and each budget for one. Curves stay as they are.
// Gives whether any cell was in the other unit.
bool convert_unit(Results& results, const std::string& unit);

}  // namespace leaklab::host
