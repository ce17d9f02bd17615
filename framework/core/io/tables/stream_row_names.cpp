#include "tables/stream_row_names.hpp"

#include <algorithm>

#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

bool starts_with_digits(const Record& record) {
  return !record.cells.empty() && !record.cells.front().empty() &&
         std::ranges::all_of(record.cells.front(), is_digit);
}

bool has_index(const Record& record, const StreamHeader& header) {
  return header.ruler.has_unnamed_first() && starts_with_digits(record);
}

// R quotes the number of a row, but no other number.
bool has_quoted_number(const Record& record, const StreamHeader& header) {
  if (!header.starts_quoted || !record.starts_quoted || !starts_with_digits(record)) return false;
  const auto empty = static_cast<std::size_t>(std::ranges::count(record.cells, ""));
  return record.insides.size() + empty < record.cells.size();
}

}  // namespace

bool has_row_name(const Record& record, const StreamHeader& header) {
  const std::size_t width = header.most_width + 1;
  if (record.cells.size() < width) return false;
  const bool quoted = header.starts_quoted && record.starts_quoted;  // as by R's write.table
  if (record.filled_width() == width) return quoted || header.had_sign || has_index(record, header);
  if (record.cells.size() > width) return false;
  // The last cell is empty, so the row may as well end in a delimiter.
  return has_index(record, header) || has_quoted_number(record, header) ||
         (quoted && record.insides.back().first + 1 == width);
}

bool seems_numbered(const Record& record, const StreamHeader& header) {
  if (has_quoted_number(record, header)) return true;
  return has_index(record, header) &&
         (record.text.ends_with(' ') || !header.ruler.is_aligned(record));
}

}  // namespace leaklab::tables
