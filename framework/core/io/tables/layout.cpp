// Finds the table in a text file: its delimiter, its header and where its rows start.
#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <span>

#include "tables/delimited.hpp"
#include "tables/messages.hpp"
#include "tables/sample.hpp"
#include "tables/stream_row_names.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using Rows = std::span<const SampleRow>;

bool is_empty_column(Rows data, std::size_t column) {
  return std::ranges::all_of(data, [&](const SampleRow& row) {
    return column >= row.cells.size() || row.cells[column].empty();
  });
}

// NumPy's savetxt writes its header as a comment.
void strip_comment_sign(std::vector<std::string>& cells, bool by_blanks) {
  if (by_blanks && cells.size() > 1 && is_bare_sign(cells[0])) cells.erase(cells.begin());
  if (cells[0].starts_with("# ") && !cells[0].starts_with("# of ")) cells[0].erase(0, 2);
}

void add_columns(Layout& layout, const std::vector<std::string>& cells, Rows data,
                 bool may_have_index) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string name = name_of(cells[i]);
    layout.header.add(name);
    const bool unused = name.empty() && is_empty_column(data, i);
    const bool index = i == 0 && may_have_index && (name.empty() || name == "Unnamed: 0");
    if (unused || index) layout.header.ordinary.pop_back();
    if (!unused) layout.least_width = i + 1;
  }
}

void name_columns(Layout& layout, const SampleRow& header, Rows data) {
  std::vector<std::string> cells = header.written;
  const std::string& where = layout.header.where;
  layout.header_cells = cells;
  strip_comment_sign(cells, is_spacing(layout.delimiter));
  if (!std::ranges::all_of(cells, is_utf8)) layout.warnings.push_back(where + ": " + not_utf8());
  const RowNames row_names = row_names_in(data, {.selected = {},
                                                 .delimiter = layout.delimiter,
                                                 .most_width = cells.size(),
                                                 .starts_quoted = header.starts_quoted,
                                                 .had_sign = cells.size() < header.written.size(),
                                                 .ruler = layout.ruler});
  if (row_names == RowNames::possible) {
    layout.warnings.push_back(where +
                              ": each row ends in a delimiter; if it starts with a row name and "
                              "its last cell is empty, name that first column in the header");
  } else if (row_names == RowNames::present) {
    cells.insert(cells.begin(), "");
    layout.warnings.push_back(where +
                              ": the rows have one cell more, which is taken as a row name");
  }
  add_columns(layout, cells, data, cells.size() > 1);
}

// A sample leaves out flawed rows, so the lines that are passed over are checked here.
void pass_to_line(TextInput& input, Layout& layout, std::size_t line, bool flaws_matter) {
  Record record;
  while (layout.lines_read < line && !at_end(input)) {
    input.consume(peek_record(input, Splitter(layout.delimiter, true, layout.comment), record));
    const bool fatal =
        record.flaw != Flaw::none && (flaws_matter || record.flaw != Flaw::open_quote);
    if (fatal) refuse_flaw(record, input.label(), layout.lines_read + 1);
    layout.lines_read += 1 + record.breaks;
    if (record.is_comment) ++layout.comments;
  }
}

void warn_of_guesses(Layout& layout, const Format& format, const Start& start,
                     const SampleRows& rows) {
  const std::string& where = layout.header.where;
  const bool most = 2 * start.row > rows.size();
  if (start.row > 0) {
    layout.warnings.push_back(
        fmt::format("{}: the table starts here, and the text above is ignored; {} {}", where,
                    setting("skip", std::to_string(most ? 0 : rows[start.row].line - 1)),
                    most ? "reads it" : "says so, or another line"));
  }
  if (!start.is_header && !format.header) {
    layout.warnings.push_back(fmt::format(
        "{}: this row looks like data, so the columns are named 1, 2, ...; {} makes it the header",
        where, setting("header", "true")));
  }
}

std::string advice_on(const Start& start, const SampleRows& rows) {
  if (!start.is_header) return "; if this line names the columns, set " + setting("header", "true");
  if (start.row > 0) return "; if the header is on another line, set " + setting("skip", "N");
  if (rows.front().cells.size() > 1) return "";
  return "; if these are several columns, set " + setting("delimiter", "NAME");
}

}  // namespace

Layout detect_layout(TextInput& input, Format format) {
  Layout layout;
  layout.comment = format.comment;
  layout.lines_read = pass_preamble(input, format);
  layout.delimiter =
      format.delimiter ? *format.delimiter : detect_delimiter(input, layout.lines_read, format);
  const SampleRows rows = sample_rows(input, layout.delimiter, layout.lines_read, format);
  input.require_valid_encoding();
  if (rows.empty()) {
    pass_to_line(input, layout, format.last_line.value_or(SIZE_MAX), true);
    throw BadInput(input.label() + ": it holds no table: there is no header and no row");
  }
  const Start start = find_start(rows, format);
  const SampleRow& first = rows[start.row];
  const Rows data = Rows(rows).subspan(start.row + (start.is_header ? 1 : 0));
  layout.header.where = fmt::format("{}:{}", input.label(), first.line);
  layout.header.advice = advice_on(start, rows);
  layout.evident_decimal = evident_decimal(rows);
  layout.ruler = Ruler(first.text, layout.delimiter);
  warn_of_guesses(layout, format, start, rows);
  if (start.is_header) name_columns(layout, first, data);
  if (!start.is_header) add_columns(layout, {first.cells.size(), ""}, data, false);
  pass_to_line(input, layout, start.is_header ? first.last_line : first.line - 1, start.row == 0);
  return layout;
}

}  // namespace leaklab::tables
