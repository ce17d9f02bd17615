// Checks on what plugins give, so that no wrong number passes in silence.
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::host {

// Throws unless the frame has columns, that many rows, finite numbers and valid categories.
void check_frame(FrameView frame, std::size_t rows, const std::string& what);

// The mechanism's release of `data`, checked.
Frame checked_release(const Mechanism& mechanism, FrameView data, Context& context);

// Throws Skipped if a continuous column of one side is a monotone function of one of the other:
// the information is then infinite, and any estimate would only measure the number of rows.
void check_finite_information(FrameView a, FrameView b);

// Throws unless the value is finite; drops half an interval.
Estimate checked_estimate(Estimate estimate);

}  // namespace leaklab::host
