// The header of a private table. Any line may be a person's row, so no message here holds a text of
// the file, or says how a line differs from the header that was asked for.
#pragma once

#include "tables/header.hpp"
#include "tables/stream_rows.hpp"
#include "tables/text_input.hpp"

namespace leaklab::tables {

struct Selected {
  std::vector<std::size_t> positions;  // of the options' columns, and then of any others
  std::vector<std::string> others;     // the names of those
};

struct StreamHeader {
  Selected selected;
  char delimiter = ',';
  std::size_t least_width = 0;  // of a row, in cells
  std::size_t most_width = max_columns;
  bool starts_quoted = false;
  std::size_t lines_read = 0;
};

// Leaves the input at the first row. Throws BadInput, but never if no column is asked for.
StreamHeader read_stream_header(TextInput& input, const StreamOptions& options);

// Among the columns of an array. Throws BadInput.
Selected select_in_array(const Header& header, const StreamOptions& options);

}  // namespace leaklab::tables
