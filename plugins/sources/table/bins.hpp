// Cuts a numeric secret into bins of equal mass.
#pragma once

#include <leaklab/frame.hpp>

namespace leaklab::table {

// Adds the column as categories, named by their ranges. A NaN becomes LEAKLAB_GAP.
void add_binned(Frame& frame, const ColumnView& column, std::size_t bins);

}  // namespace leaklab::table
