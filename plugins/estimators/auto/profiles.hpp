// Recodings of a column by what it says about its partners on the other side. They give a category
// with many levels a few coordinates, and straighten a number whose effect folds or jumps.
#pragma once

#include <span>
#include <vector>

#include "variable.hpp"

namespace leaklab::automatic {

using Line = std::vector<double>;

// `training` is 1 for the rows that may be learned from and 0 for the rest. Each line covers all
// rows and is standardised. There are none where the partners show nothing of the kind.
std::vector<Line> category_profiles(const Variable& column, const Columns& partners,
                                    std::span<const double> training);
std::vector<Line> number_profiles(const Variable& column, const Columns& partners,
                                  std::span<const double> training);

}  // namespace leaklab::automatic
