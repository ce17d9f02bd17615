// Finds rows that were copied. Estimators take rows for independent draws, and a row's twin looks
// like evidence of dependence.
#pragma once

#include "columns/column.hpp"

namespace leaklab::columns {

// Coarse columns repeat by nature, so equal rows alone prove nothing. This is true when every row
// occurs a multiple of some number of times, or when many rows repeat although some column is so
// fine that it hardly repeats otherwise. Long tables are judged by a sample of their distinct rows.
bool has_copied_rows(const Views& table);

}  // namespace leaklab::columns
