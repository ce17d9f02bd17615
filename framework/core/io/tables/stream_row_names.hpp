// Rows that start with a cell for which the header has no name, as R's and pandas' may. In a
// private table each row is judged by itself and the header.
#pragma once

#include <span>

#include "tables/sample.hpp"
#include "tables/stream_header.hpp"

namespace leaklab::tables {

bool has_row_name(const Record& record, const StreamHeader& header);

// Whether it starts with a row's number. Between blanks, such a row with an empty cell seems full.
bool seems_numbered(const Record& record, const StreamHeader& header);

// `possible`: the rows may as well end in a delimiter as in an empty cell.
enum class RowNames : std::uint8_t { none, possible, present };

// For the open reader, which may compare the rows with each other.
RowNames row_names_in(std::span<const SampleRow> rows, const StreamHeader& header);

}  // namespace leaklab::tables
