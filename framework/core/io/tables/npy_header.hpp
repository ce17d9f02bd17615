// The header of a NumPy .npy file, versions 1 to 3: a Python dictionary of type, order and shape.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tables/byte_input.hpp"

namespace leaklab::tables {

struct NpyField {
  std::string name;
  char kind = 'f';  // b, i, u, f, S (bytes), U (UTF-32), M (date) or V (padding)
  bool big_endian = false;
  std::size_t size = 0;    // in bytes
  std::size_t offset = 0;  // in a record
  double ticks_a_day = 1;  // of a date
};

struct NpyHeader {
  std::vector<NpyField> fields;  // one without a name, unless the array is structured
  std::size_t item_size = 0;
  bool structured = false;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t data_offset = 0;
};

// Leaves the input at the data. Throws BadInput.
NpyHeader read_npy_header(ByteInput& bytes);

}  // namespace leaklab::tables
