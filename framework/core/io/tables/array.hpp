// A table in a binary file, read in blocks of rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tables/byte_input.hpp"
#include "tables/format.hpp"
#include "tables/header.hpp"
#include "tables/limits.hpp"

namespace leaklab::tables {

enum class Stored : std::uint8_t { float64, float32, float16, int64, uint64 };

// Some rows of one column: numbers, NaN where missing, or else texts.
struct Block {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  bool is_time = false;  // the numbers are days since 1970
  Stored stored = Stored::float64;
  std::vector<std::uint64_t> wholes;  // the bits of 64-bit integers or ticks, which a double rounds
  std::int64_t ticks_a_day = 1;

  // Of a number: the shortest text that gives it back in its stored type.
  std::string spelling(std::size_t row) const;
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
bool opens_as_hdf5(const ByteInput& bytes);

}  // namespace leaklab::tables
