// What the network reads of one side.
#pragma once

#include <span>
#include <vector>

#include "information/links.hpp"
#include "information/numerics.hpp"
#include "information/variable.hpp"

namespace leaklab::information {

struct Features {
  // Normal scores, values, indicators of categories and of heavy ties, and profiles.
  Matrix linear;
  // Squares of the numbers, which feed only the hidden layers.
  Matrix curved;
};

// `training` is 1 for the rows that may be learned from and 0 for the rest.
Features features_of(const Columns& side, const Columns& other, const Links& links,
                     std::span<const double> training);

// Each line covers all rows and is standardised. There are none where the partners show nothing of
// the kind.
std::vector<Line> category_profiles(const Variable& column, const Columns& partners,
                                    std::span<const double> training);
std::vector<Line> number_profiles(const Variable& column, const Columns& partners,
                                  std::span<const double> training);

}  // namespace leaklab::information
