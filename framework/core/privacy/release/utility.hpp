// Measures the file that is released, and not another draw of it.
#pragma once

#include "release/release.hpp"

namespace leaklab::host {

// `cell` holds the mechanism's output, and `file` what is written for it. Fills in `utility` and
// `unmeasured`.
void measure_release(const Spec& spec, const LoadedSource& source, Cell cell, FrameView file,
                     const Bench& bench, Release& release);

}  // namespace leaklab::host
