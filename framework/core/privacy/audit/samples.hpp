// Two files of outputs as one frame, in which equal outcomes are equal whichever file they are in.
#pragma once

#include <leaklab/frame.hpp>

namespace leaklab::audit {

// The rows of `first` and then of `second`. Columns are matched by position, and a missing number
// is NaN. Throws BadInput if the numbers of columns differ, or either has no rows.
Frame stacked(FrameView first, FrameView second);

}  // namespace leaklab::audit
