// The header of a .npy file: the type, order and shape of its array.
#pragma once

#include <cstdint>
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
  std::int64_t step = 1;   // its unit, in those ticks or in months
  bool months = false;
  std::string refusal{};  // why it cannot be read, which matters once it is used
};

struct NpyHeader {
  std::vector<NpyField> fields;  // one without a name, unless the array is structured
  std::size_t item_size = 0;
  bool structured = false;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t data_offset = 0;
};

inline std::uint64_t bits_of(std::string_view item, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < item.size(); ++i) {
    bits = (bits << 8) | static_cast<unsigned char>(item[big_endian ? i : item.size() - 1 - i]);
  }
  return bits;
}

// Leaves the input at the data. Throws BadInput.
NpyHeader read_npy_header(ByteInput& bytes);

}  // namespace leaklab::tables
