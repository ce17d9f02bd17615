// Finds the table in a text file: its delimiter, its header and where its rows start.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tables/format.hpp"
#include "tables/header.hpp"
#include "tables/text_input.hpp"

namespace leaklab::tables {

struct Layout {
  char delimiter = ',';
  std::optional<char> evident_decimal;
  Header header;
  std::vector<std::string> header_cells;  // as written; none if there is no header
  std::size_t least_width = 0;            // a row may lack the unnamed columns at its end
  std::size_t lines_read = 0;
  std::vector<std::string> warnings;
};

// Leaves the input at the first row of data. Throws BadInput.
Layout detect_layout(TextInput& input, Format format);

}  // namespace leaklab::tables
