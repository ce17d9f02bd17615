// What the readers of Arrow, .npy and HDF5 share as they fill a column.
#pragma once

#include <leaklab/data.hpp>

namespace leaklab::host {

// Appends the number that the low `bytes` of `bits` are in the column's type.
void append_bits(Data::Column& column, std::uint64_t bits, std::size_t bytes);

void append_missing(Data::Column& column);

bool has_arrow_type(const Data::Column& column);

// Throws BadInput for a foreign column.
void require_readable(const Data::Column& column, const std::string& table);

}  // namespace leaklab::host
