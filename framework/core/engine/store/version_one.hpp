// Cells of format version 1 have no evidence, and keep tuning's verdict among their parameters.
#pragma once

#include "results/results.hpp"

namespace leaklab::host {

// Gives such a cell the evidence that its intervals and parameters show, and no more.
void add_version_one_evidence(CellResult& cell);

}  // namespace leaklab::host
