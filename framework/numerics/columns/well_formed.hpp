// The check of a frame that was read from a saved fit, which may be damaged.
#pragma once

#include <leaklab/frame.hpp>

namespace leaklab::columns {

// Whether there are columns, no name or category stands twice, and each value suits its type.
bool is_well_formed(FrameView frame);

}  // namespace leaklab::columns
