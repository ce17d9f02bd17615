// A column's cells in the layout of an Arrow type.
#pragma once

#include <array>
#include <optional>

#include "data/arrow_types.hpp"

namespace leaklab::host {

struct ArrowValues {
  std::array<std::vector<char>, 3> buffers;  // which cells are valid, the items, and any letters
  std::int64_t buffer_count = 2;
  std::int64_t nulls = 0;
};

inline void set_bit(std::vector<char>& bits, std::size_t row) {
  bits[row / 8] = static_cast<char>(bits[row / 8] | (1 << (row % 8)));
}

// Whether a cell is written as a null. Only `as_stored` is "" or NaN ever a value.
bool is_null_cell(const Data::Column& column, std::size_t row, bool as_stored);

// Nothing unless the type holds every cell exactly.
std::optional<ArrowValues> arrow_values(const Data::Column& column, const ArrowType& type,
                                        bool as_stored);

}  // namespace leaklab::host
