// The last steps before columns become a frame: rows with gaps go, and oddities get a warning.
#pragma once

#include <leaklab/context.hpp>

#include <string>
#include <vector>

#include "tables/column.hpp"

namespace leaklab::tables {

// Also drops the levels that only those rows had. Throws BadInput if no row is left.
void drop_incomplete_rows(std::vector<Column>& columns, const std::string& label,
                          const Context& context);

// Identifiers, and categories that are spelled in two ways.
void warn_of_oddities(const Column& column, const std::string& label, const Context& context);

}  // namespace leaklab::tables
