// The reader for answers and releases under differential privacy: row by row, in constant memory.
//
// Nothing is inferred from the rows, and no row causes an error or changes how another is read.
// Messages hold only what the user typed, and a `Cell` gives no text back.
// - The header alone gives the delimiter and the encoding. With no header, the settings and the
//   file's name do.
// - One line is one row, so a quote that is left open ends with its line.
// - A line is malformed if it has an open quote, has more filled cells than the header, or is
//   longer than a row may be. So is one with fewer cells that looks like a line of a quoted text,
//   or that stands between blanks and does not show which it lacks.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "tables/byte_input.hpp"
#include "tables/cell.hpp"
#include "tables/format.hpp"

namespace leaklab::tables {

struct StreamOptions {
  std::vector<std::string> columns{};  // in any letter case; may be none, to count rows
  Format format{};

  // Lets a quoted cell hold line breaks. Rows are then independent only if every quote is closed,
  // as any CSV writer ensures.
  bool multiline = false;

  // For a release, where the number of rows is public and so must not depend on what they hold.
  // Each line that is not empty is a row; a comment or a malformed one has only missing cells, but
  // is joined with the lines below it if a quoted cell spans them, and none is a full row. Titles
  // are passed over, and first_line and last_line are allowed; to them a joined row is one line.
  // Otherwise comments, and blank and malformed lines are left out.
  bool every_row = false;

  bool others = false;  // also select every other column that has a name
};

// Throws BadInput if a setting would let one row change how another is read.
void require_usable(const StreamOptions& options);

// With no header, a file's first bytes are a person's.
Clue clue_for(const StreamOptions& options);

class RowStream {
 public:
  // Throws BadInput for the file, the header or the options, but never for a row. With `every_row`,
  // throws Skipped if the options leave it to the rows whether there is a header.
  RowStream(const Data& data, const StreamOptions& options);
  RowStream(const RowStream&) = delete;
  RowStream& operator=(const RowStream&) = delete;
  ~RowStream();

  // With the header's delimiter. Keys to compare with cells need it.
  const Format& format() const;

  bool is_text() const;

  // On settings that the file's format has no use for, and its rules that may surprise.
  std::vector<std::string> warnings() const;
  const std::vector<std::string>& format_rules() const;

  // The header's names for the columns that `others` added.
  const std::vector<std::string>& other_columns() const;

  // Where a selected column stands in the file, from 0.
  std::size_t position(std::size_t column) const;

  // Moves to the next row. Throws BadInput only if the disk fails or the container (gzip, .npy,
  // HDF5) is damaged.
  bool next();

  // `column` counts in `StreamOptions::columns`.
  Cell operator[](std::size_t column) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace leaklab::tables
