#include "tables/stream_row_names.hpp"

#include <algorithm>
#include <set>

#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

bool starts_with_digits(const Record& record) {
  return !record.cells.empty() && !record.cells.front().empty() &&
         std::ranges::all_of(record.cells.front(), is_digit);
}

// That of pandas, or a column named "#". A signed number may instead fill the header's indent.
bool has_index(const Record& record, const StreamHeader& header) {
  if (header.had_sign) return header.delimiter == ' ' && starts_with_digits(record);
  if (!header.ruler.has_unnamed_first() || record.cells.empty()) return false;
  const std::string_view first = record.cells.front();
  return starts_with_digits(record) || (!first.empty() && !parse_plain_number(first, '.'));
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

RowNames row_names_in(std::span<const SampleRow> rows, const StreamHeader& header) {
  const std::size_t width = header.most_width + 1;
  const bool by_blanks = is_spacing(header.delimiter);
  bool shown = !rows.empty();
  bool plausible = rows.size() > 1;
  bool any_full = false;
  bool last_is_empty = true;
  std::set<std::string> seen;
  Record record;
  for (const SampleRow& row : rows) {
    Splitter(header.delimiter, true).split(row.text, true, record);
    any_full = any_full || record.cells.size() == width;
    if (by_blanks && record.cells.size() < width) header.ruler.place(record, width);
    if (record.cells.size() != width) return RowNames::none;
    const std::string name(record.cells.front());
    shown = shown && (has_index(record, header) || has_quoted_number(record, header));
    plausible =
        plausible && seen.insert(name).second &&
        (row.starts_quoted || name == std::to_string(seen.size()) || !parse_number(name, '.'));
    last_is_empty = last_is_empty && record.cells.back().empty();
  }
  if (shown || (plausible && any_full && !last_is_empty)) return RowNames::present;
  const bool as_of_r = by_blanks || (header.starts_quoted && record.starts_quoted);
  return plausible && last_is_empty && as_of_r ? RowNames::possible : RowNames::none;
}

bool seems_numbered(const Record& record, const StreamHeader& header) {
  if (has_quoted_number(record, header)) return true;
  return has_index(record, header) &&
         (record.text.ends_with(' ') || !header.ruler.is_aligned(record));
}

}  // namespace leaklab::tables
