// Reads rows one by one in constant memory, for answers under differential privacy.
//
// Nothing is inferred from the rows, and no row causes an error or changes how another is read.
// - The header is the first line that is not blank, after `skip` lines and any "sep=" line. It
// alone
//   gives the delimiter and the encoding. With no header, these and the file's name settle all.
// - One line is one row, so a quote that is left open ends with its line.
// - A line is left out if it is blank, has an open quote, has fewer cells than the header or more
//   filled ones, or is longer than a row may be.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tables/format.hpp"

namespace leaklab::tables {

struct StreamOptions {
  std::vector<std::string> columns{};  // in any letter case; may be none, to count rows
  Format format{};                     // without first_line and last_line, which move with the rows

  // Lets a quoted cell hold line breaks. Rows are then independent only if every quote is closed,
  // as any CSV writer ensures.
  bool multiline = false;
};

class RowStream {
 public:
  // Throws BadInput for the file, the header or the options, but never for a row.
  RowStream(const std::string& path, const StreamOptions& options);
  RowStream(const RowStream&) = delete;
  RowStream& operator=(const RowStream&) = delete;
  ~RowStream();

  // Moves to the next row. Throws BadInput only if the disk fails or the container (gzip, .npy,
  // HDF5) is damaged.
  bool next();

  // `column` counts in `StreamOptions::columns`.

  // The cell as `read_table` would name its category, or "" if it is missing. Valid until the next
  // call for this column. Pass what it is compared with through `tidy` (tables/unicode.hpp).
  std::string_view text(std::size_t column);

  // A finite number, or a date as days since 1970; nothing for any other cell. With no `decimal`,
  // 1.234 has a decimal point, and 1,234 a decimal comma only between semicolons. With no `dates`,
  // a date like 01/02/2024 is not read.
  std::optional<double> number(std::size_t column) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace leaklab::tables
