// The epsilon between two inputs, from a mechanism's own p(y|x).
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::dp_audit {

// `inputs` has two rows, and `outputs` are draws under both. `grid` is the spacing of the outputs,
// or 0. The result may be infinite, and is unknown for a vector output with a positive delta.
double exact_epsilon(const Mechanism& mechanism, FrameView inputs, FrameView outputs, double delta,
                     double grid, Context& context);

}  // namespace leaklab::dp_audit
