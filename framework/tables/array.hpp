// A table in a binary file, read in blocks of rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "tables/byte_input.hpp"
#include "tables/format.hpp"
#include "tables/header.hpp"
#include "tables/limits.hpp"

namespace leaklab::tables {

// Some rows of one column: numbers, NaN where missing, or else texts.
struct Block {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  bool is_time = false;  // the numbers are days since 1970
};

class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  virtual ~Array() = default;

  // One block for each of `columns`. Rows are asked for in order. Throws BadInput.
  virtual std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                                  std::size_t count) = 0;

  std::size_t block_rows() const {
    return std::clamp<std::size_t>(8 * mebibyte / std::max<std::size_t>(row_bytes, 1), 1, 1 << 16);
  }

  Header header;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
};

// Null if the input is text. Throws BadInput for a known kind of file that is neither. The input
// must outlive the array.
std::unique_ptr<Array> open_array(ByteInput& bytes, const Format& format);

std::unique_ptr<Array> open_npy(ByteInput& bytes);
std::unique_ptr<Array> open_hdf5(const ByteInput& bytes, const Format& format);

}  // namespace leaklab::tables
