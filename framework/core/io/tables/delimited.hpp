// Loads a CSV file or its kin.
#pragma once

#include <leaklab/context.hpp>

#include <vector>

#include "tables/byte_input.hpp"
#include "tables/column.hpp"
#include "tables/read_table.hpp"

namespace leaklab::tables {

std::vector<Column> load_delimited(ByteInput& bytes, const TableOptions& options,
                                   const Context& context);

}  // namespace leaklab::tables
