// The header of a private table. Any line may be a person's row, so no message here holds a text of
// the file, or says how a line differs from the header that was asked for.
#pragma once

#include "tables/records.hpp"
#include "tables/ruler.hpp"
#include "tables/stream_columns.hpp"
#include "tables/text_input.hpp"

namespace leaklab::tables {

struct StreamHeader {
  Selected selected;
  char delimiter = ',';
  std::size_t least_width = 0;  // of a full row, in cells
  std::size_t most_width = max_columns;
  bool starts_quoted = false;
  std::size_t lines_read = 0;
  std::size_t line = 0;   // where it starts, from 1; 0 if no line named the columns
  bool spaced = false;    // as `has_spaced_cell`
  bool had_sign = false;  // before its names, which is not counted as a cell
  Ruler ruler{};

  // For lines whose numbers are set apart by blanks, where no setting names the delimiter.
  struct ByBlanks {
    std::vector<std::size_t> positions;
    std::optional<std::size_t> width;
  };
  std::optional<ByBlanks> by_blanks{};
};

// Whether a space follows some delimiter, as in a sentence.
bool has_spaced_cell(const Record& record, char delimiter);

// A look that costs nothing takes nobody's word that a line which could be a row is the header.
enum class Look : std::uint8_t { paid, free };

// Leaves the input at the first row. Throws BadInput, but never if no column is asked for.
StreamHeader read_stream_header(TextInput& input, const StreamOptions& options,
                                Look look = Look::paid);

}  // namespace leaklab::tables
