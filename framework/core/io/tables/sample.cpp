#include "tables/sample.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

constexpr std::size_t sample_size = 200;

// Wide tables need more bytes for a few rows.
void load_sample(TextInput& input) {
  for (std::size_t bytes = mebibyte / 4; bytes <= 2 * max_row_bytes; bytes *= 2) {
    input.extend_to(bytes);
    const std::string_view text = input.window();
    const auto breaks = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
    if (input.window_reaches_end() || breaks >= 8) return;
  }
}

// How many rows split alike into several cells, if that is enough to be a table.
std::size_t agreement(SampleRows rows) {
  const auto below_comments = std::ranges::find_if_not(rows, &SampleRow::is_signed);
  if (below_comments != rows.end()) rows.erase(rows.begin(), below_comments);
  const std::size_t count = usual_split(rows).first;
  const auto fits = [&](const SampleRow& row) { return row.cells.size() <= rows[0].cells.size(); };
  if (count == 0 || (4 * count < rows.size() && !std::ranges::all_of(rows, fits))) return 0;
  return count > 1 || rows.front().cells.size() > 1 ? count : 0;
}

std::size_t numbers_in(const SampleRow& row, char decimal) {
  return std::ranges::count_if(row.cells, [&](const std::string& cell) {
    return is_missing(cell) || parse_number(cell, decimal);
  });
}

// Whether rows that were not split are a name and numbers, whose commas and spaces divide nothing.
bool is_one_numeric_column(const SampleRows& rows) {
  if (rows.size() < 2 || rows.front().cells.front().find(',') != std::string::npos) return false;
  return std::all_of(rows.begin() + 1, rows.end(), [](const SampleRow& row) {
    return row.cells.size() == 1 && numbers_in(row, ',') + numbers_in(row, '.') > 0;
  });
}

// As NumPy's savetxt and R's write.table save, or with more numbers than tabs make columns.
bool is_spaced_table(const SampleRows& rows, std::size_t tab_columns) {
  const auto lines = std::ranges::count(rows, false, &SampleRow::is_signed);
  if (rows.empty() || 10 * std::ptrdiff_t(agreement(rows) + 1) < 9 * lines) return false;
  const SampleRow& last = rows.back();
  const std::size_t numbers = numbers_in(last, '.');
  if (tab_columns > 0) return numbers > tab_columns && rows[0].cells.size() == last.cells.size();
  return last.cells.size() > 1 && (numbers == last.cells.size() || last.starts_quoted);
}

}  // namespace

std::size_t pass_preamble(TextInput& input, Format& format) {
  const std::size_t skipped = format.skip.value_or(0);
  skip_lines(input, skipped);
  if (format.header == false) return skipped;
  input.extend_to(16);
  std::string_view start = input.window().substr(0, 16);
  if (start.starts_with('"')) start.remove_prefix(1);
  if (start.size() < 5 || ascii_lower(start.substr(0, 4)) != "sep=") return skipped;
  if (start[4] == '"' || start[4] == '\r' || start[4] == '\n') return skipped;
  if (!format.delimiter) format.delimiter = start[4];
  skip_lines(input, 1);
  return skipped + 1;
}

SampleRows sample_rows(TextInput& input, char delimiter, std::size_t lines_read,
                       const Format& format) {
  load_sample(input);
  const Splitter splitter(delimiter, true, format.comment);
  std::string_view text = input.window();
  SampleRows rows;
  Record record;
  for (std::size_t line = lines_read + 1; rows.size() < sample_size; line += 1 + record.breaks) {
    const std::size_t used = splitter.split(text, input.window_reaches_end(), record);
    if (used == 0 || line > format.last_line.value_or(line)) break;
    text.remove_prefix(used);
    if (record.flaw != Flaw::none || record.blank() || is_wrapping(record)) continue;
    const std::vector<std::string> cells(record.cells.begin(), record.cells.end());
    rows.push_back({cells, cells, line, line + record.breaks, record.starts_quoted, record.text});
    for (std::string& cell : rows.back().cells) cell = is_na(cell, format) ? "NA" : cell;
  }
  return rows;
}

std::pair<std::size_t, std::size_t> usual_split(const SampleRows& rows) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> best;
  for (const SampleRow& row : rows) {
    const std::size_t width = row.cells.size();
    if (width > 1) best = std::max(best, {++counts[width], width});
  }
  return best;
}

char detect_delimiter(TextInput& input, std::size_t lines_read, const Format& format) {
  const auto split_by = [&](char mark) { return sample_rows(input, mark, lines_read, format); };
  char best = ',';
  std::size_t most = 0;
  for (const char candidate : usual_delimiters) {
    const std::size_t count = agreement(split_by(candidate));
    if (count <= most) continue;
    best = candidate;
    most = count;
  }
  if (best == ',' && is_one_numeric_column(split_by('\t'))) return '\t';
  if (most > 0 && best != '\t') return best;
  const std::size_t tab_columns = most > 0 ? usual_split(split_by('\t')).second : 0;
  return is_spaced_table(split_by(whitespace), tab_columns) ? whitespace : best;
}

std::optional<char> evident_decimal(const SampleRows& rows) {
  std::set<char> marks;
  for (const SampleRow& row : rows) {
    for (const std::string& cell : row.cells) {
      if (cell.find_first_of(".,") == std::string::npos) continue;
      const bool by_point = parse_number(cell, '.').has_value();
      if (by_point != parse_number(cell, ',').has_value()) marks.insert(by_point ? '.' : ',');
    }
  }
  return marks.size() == 1 ? std::optional(*marks.begin()) : std::nullopt;
}

bool is_wrapping(const Record& record) {
  if (record.cells.size() != 1) return false;
  return record.cells.front().starts_with("```") || record.cells.front() == "\x1A";
}

}  // namespace leaklab::tables
