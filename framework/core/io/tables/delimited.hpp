// Loads a CSV file or its kin.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tables/column.hpp"
#include "tables/header.hpp"
#include "tables/read_table.hpp"
#include "tables/ruler.hpp"
#include "tables/text_input.hpp"

namespace leaklab::tables {

struct Layout {
  char delimiter = ',';
  std::optional<char> comment;
  std::optional<char> evident_decimal;
  Header header;
  std::vector<std::string> header_cells;  // as written; none if there is no header
  std::size_t least_width = 0;            // a row may lack the unnamed columns at its end
  Ruler ruler;                            // of the header, or else the first row
  std::size_t lines_read = 0;
  std::size_t comments = 0;  // among those
  std::vector<std::string> warnings;
};

// Leaves the input at the first row of data. Throws BadInput.
Layout detect_layout(TextInput& input, Format format);

std::vector<Column> load_delimited(ByteInput& bytes, const TableOptions& options,
                                   const Context& context);

}  // namespace leaklab::tables
