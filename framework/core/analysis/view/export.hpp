// The tidy table: one row for each number, then one column for each parameter.
#pragma once

#include <iosfwd>

#include "store/results.hpp"

namespace leaklab::host {

void export_csv(const CellList& cells, std::ostream& out);

// A list of objects, with null for what is unknown.
void export_json(const CellList& cells, std::ostream& out);

}  // namespace leaklab::host
