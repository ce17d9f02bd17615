// The true leakage and utility, where the abilities of a source and a mechanism determine them.
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::host {

// In nats; `unknown` where there is no formula, or the value is infinite.
struct Truth {
  double leakage = unknown;
  double utility = unknown;
};

// The cell's frames give only the shapes of S, X and Y.
Truth truth_of(const Cell& cell, Context& context);

// For the cell of a source that offers a discrete law. `noise` is empty if it is not additive.
Truth discrete_truth(const Cell& cell, const std::vector<Noise>& noise, Context& context);

}  // namespace leaklab::host
