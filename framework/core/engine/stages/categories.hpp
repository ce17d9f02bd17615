// A private release finds a cell among a mechanism's "categories" by its value, and a mechanism
// finds a table's level by its spelling. Where the two differ, the leakage that is measured is not
// that of the file which the same spec releases.
#pragma once

#include "stages/rows.hpp"

namespace leaklab::host {

// Throws BadInput if the table has a listed category under another spelling.
void require_categories_as_spelled(const Entry& mechanism, const LoadedSource& source);

}  // namespace leaklab::host
