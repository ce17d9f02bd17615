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

class Collector;
struct TableOptions;

using Block = Data::Column;  // some rows of one column

// Of a number: the shortest text that gives it back in its stored type.
std::string spelling(const Block& block, std::size_t row);

class Array {
 public:
  virtual ~Array() = default;

  // One block for each of `columns`. Rows are asked for in order. Throws BadInput.
  virtual std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                                  std::size_t count) = 0;

  // In place of `read`: all rows of the collector's columns.
  virtual void load(Collector& collector, const TableOptions& options);

  std::size_t block_rows() const {
    return std::clamp<std::size_t>(8 * mebibyte / std::max<std::size_t>(row_bytes, 1), 1, 1 << 16);
  }

  std::string kind = "array";  // as a user knows the format
  Header header;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
  bool is_text = false;               // every cell, whatever it holds
  bool has_own_names = true;          // or else just those that were asked for
  bool has_nulls = false;             // its format has them, so a text like NA need not be a gap
  std::vector<std::string> warnings;  // of a guarded file, only about the settings

 protected:
  // Adds it to the header.
  void name_column(const Block& shape);
};

// To the collector's column `index`, which has `first` rows.
void add_block(Collector& collector, std::size_t index, const Block& block, std::size_t first,
               const TableOptions& options);

// Decimals and durations are held as texts, which are then read with the user's mark.
void set_decimal_mark(Block& block, std::optional<char> decimal);

[[noreturn]] void refuse_type(const Block& foreign, const std::string& where, bool guarded);

// An array, or else the bytes of a text. Throws BadInput for a known kind of file that is neither.
struct OpenTable {
  // Guarded JSON lines have no header, and so the columns that are `asked` for.
  OpenTable(const Data& data, Format stated, Clue clue = Clue::content,
            Privacy privacy = Privacy::open, const std::vector<std::string>& asked = {});

  Format format;                     // as stated, and for a sheet that of its text
  std::unique_ptr<ByteInput> bytes;  // of a file
  std::unique_ptr<Array> array;
  std::vector<std::string> rules;  // of its format under the private reader, which may surprise
};

// Stands for a line break in the text of a sheet. To `tidy` it is one.
inline constexpr const char* sheet_line_break = "\u2028";

std::unique_ptr<Array> open_memory(const Data& data, const Format& format, Privacy privacy);
std::unique_ptr<Array> open_npy(ByteInput& bytes);
std::unique_ptr<Array> open_hdf5(const ByteInput& bytes, const Format& format);
bool opens_as_hdf5(const ByteInput& bytes);
std::unique_ptr<Array> open_parquet(ByteInput& bytes, const Format& format);
std::unique_ptr<Array> open_feather(ByteInput& bytes, const Format& format);
std::unique_ptr<Array> open_json_lines(ByteInput& bytes, const Format& format,
                                       const std::vector<std::string>& asked);

// Puts a sheet's text in place of the workbook's bytes, and sets the format to that of the text.
void open_sheet(ByteInput& bytes, Format& format);

}  // namespace leaklab::tables
