// For two continuous columns that lie closer to a curve than a smooth fit can follow. Y is
// predicted from its neighbours in X by a local parabola that never sees the row itself.
#pragma once

#include <optional>

#include "information/finding.hpp"

namespace leaklab::information {

std::optional<Finding> curve_finding(const Variable& x, const Variable& y);

}  // namespace leaklab::information
