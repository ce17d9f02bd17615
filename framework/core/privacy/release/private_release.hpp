// A release under a claim of differential privacy, which the settings alone must earn.
#pragma once

#include <variant>

#include "release/release.hpp"

namespace leaklab::host {

struct NoClaim {
  std::string reason;  // empty if the mechanism offers none
};

// Reads no row unless there is a claim.
std::variant<Release, NoClaim> release_privately(const ReleasePlan& plan, const Bench& bench);

}  // namespace leaklab::host
