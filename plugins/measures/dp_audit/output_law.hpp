// Histograms of a one-column output under each input, for plots.
#pragma once

#include <leaklab/output.hpp>

#include "statistics.hpp"

namespace leaklab::dp_audit {

// The curves output_law_0 and output_law_1, on the same bins.
std::array<Curve, 2> output_laws(const ColumnView& output, const Sides& rows);

}  // namespace leaklab::dp_audit
