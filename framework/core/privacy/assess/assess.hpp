// Judges a released table against the original and a control.
#pragma once

#include <leaklab/assess.hpp>

#include "stages/source.hpp"

namespace leaklab::host {

Assessment assess(const AssessRequest& request, const Bench& bench);

}  // namespace leaklab::host
