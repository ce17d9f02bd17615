// Checks of a frame that a plugin gave, or that was read from a saved fit.
#pragma once

#include <leaklab/frame.hpp>

namespace leaklab::columns {

// The first with a number that is not finite, or with a code of no category.
std::optional<ColumnView> invalid_column(FrameView frame);

// Whether there are columns, no name or category stands twice, and each value suits its type.
bool is_well_formed(FrameView frame);

}  // namespace leaklab::columns
