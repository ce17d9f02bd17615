// Cuts a numeric column into bins. Equal values always share a bin, and a column with no more
// distinct values than bins keeps each value apart.
#pragma once

#include "columns/groups.hpp"

namespace leaklab::histogram {

columns::Groups equal_mass_bins(columns::Values values, std::size_t bins);
columns::Groups equal_width_bins(columns::Values values, std::size_t bins);

// Stops counting at `limit`.
std::size_t distinct_values(columns::Values values, std::size_t limit);

}  // namespace leaklab::histogram
