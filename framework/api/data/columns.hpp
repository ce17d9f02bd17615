// What the readers of Arrow, .npy and HDF5 share as they fill a column.
#pragma once

#include <leaklab/data.hpp>

namespace leaklab::host {

// Appends the number that the low `bytes` of `bits` are in the column's type.
void append_bits(Data::Column& column, std::uint64_t bits, std::size_t bytes);

void append_missing(Data::Column& column, Data::Gap gap = Data::Gap::null);

// Whether a cell is "" or NaN, and if so, what it was stored as.
bool is_gap(const Data::Column& column, std::size_t row);
Data::Gap gap_at(const Data::Column& column, std::size_t row);
void note_gap(Data::Column& column, Data::Gap gap);  // of the last row

void append_row(Data::Column& column, const Data::Column& from, std::size_t row);

// Appends all rows of `more`. A column with no rows takes on its type.
void append_rows(Data::Column& column, const Data::Column& more);

// A copy of the given rows, in that order.
Data::Column rows_of(const Data::Column& column, std::span<const std::size_t> rows);

// Equal for two rows of a column just if a file would hold the same for both.
std::string stored_form(const Data::Column& column, std::size_t row);

// Of a list column's part, from 0: "embedding.1".
std::string part_name(const std::string& list, std::size_t part);

// Throws BadInput for a foreign column.
void require_readable(const Data::Column& column, const std::string& table);

}  // namespace leaklab::host
