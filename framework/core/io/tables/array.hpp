// A table in a binary file or in memory, read in blocks of rows.
#pragma once

#include <leaklab/data.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "tables/byte_input.hpp"
#include "tables/format.hpp"
#include "tables/header.hpp"

namespace leaklab::tables {

using Block = Data::Column;  // some rows of one column

// Of a number: the shortest text that gives it back in its stored type.
std::string spelling(const Block& block, std::size_t row);

class Array {
 public:
  virtual ~Array() = default;

  // One block for each of `columns`. Rows are asked for in order. Throws BadInput.
  virtual std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                                  std::size_t count) = 0;

  std::size_t block_rows() const {
    return std::clamp<std::size_t>(8 * mebibyte / std::max<std::size_t>(row_bytes, 1), 1, 1 << 16);
  }

  std::string kind = "array";  // as a user knows the format
  Header header;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
};

// An array, or else the bytes of a text. Throws BadInput for a known kind of file that is neither.
struct OpenTable {
  OpenTable(const Data& data, const Format& format, Clue clue = Clue::content,
            Privacy privacy = Privacy::open);

  std::unique_ptr<ByteInput> bytes;  // of a file
  std::unique_ptr<Array> array;
};

std::unique_ptr<Array> open_npy(ByteInput& bytes);
std::unique_ptr<Array> open_hdf5(const ByteInput& bytes, const Format& format);
bool opens_as_hdf5(const ByteInput& bytes);

}  // namespace leaklab::tables
