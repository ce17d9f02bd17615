// Tells a table's header from the titles above it and from the rows below.
#include <algorithm>
#include <set>

#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/sample.hpp"

namespace leaklab::tables {
namespace {

bool is_quantity(const std::string& cell) {
  return parse_number(cell, '.') || parse_number(cell, ',') ||
         parse_time(cell, DateOrder::day_first) || parse_time(cell, DateOrder::month_first);
}

std::size_t distinct(const SampleRow& row) {
  std::set<std::string_view> names(row.cells.begin(), row.cells.end());
  return names.size() - (row.cells.front().empty() ? 0 : names.count(""));
}

// Judges rows by the body of the table: which columns are used, and which hold quantities.
class Body {
 public:
  explicit Body(const SampleRows& rows) : rows_(&rows) {
    const auto [count, width] = usual_split(rows);
    width_ = 4 * count >= rows.size() ? width : 1;
    for (std::size_t column = 0; column < width_; ++column) survey(column);
  }

  // A title fills few of the columns.
  bool is_title(const SampleRow& row) const {
    if (width_ == 1) return row.is_prose() && &row != &rows_->back();
    if (is_remark(row) || row.cells.size() == 1 || row.cells.size() + 1 < used_) return true;
    return used_ > 1 && 2 * filled(row) <= used_ && count_numeric(row).quantities == 0;
  }

  // A comment, unless it is the last of them and could name the columns.
  bool is_remark(const SampleRow& row) const {
    if (width_ == 1 || !row.is_signed() || &row == &rows_->back()) return false;
    return filled(row) > width_ + (row.cells[0].size() == 1 ? 1 : 0) ||
           (row.is_prose() && (&row)[1].is_prose());
  }

  // Words stand over the numbers. Some names may be numbers themselves, such as years.
  bool is_header(const SampleRow& row) const {
    const Tally tally = count_numeric(row);
    return !is_title(row) && tally.words > 0 && tally.quantities == 0;
  }

  bool is_data(std::size_t index) const {
    const SampleRow& row = (*rows_)[index];
    if (numeric_.empty()) return recurs(index);
    const Tally tally = count_numeric(row);
    if (tally.words > 0 || counts_up(row)) return false;
    return tally.quantities > 0 || recurs(index);
  }

 private:
  struct Tally {
    std::size_t quantities = 0;
    std::size_t words = 0;
  };

  void survey(std::size_t column) {
    Tally tally;
    bool used = false;
    for (std::size_t i = rows_->size() / 2; i < rows_->size(); ++i) {
      const auto& cells = (*rows_)[i].cells;
      if (cells.size() != width_) continue;
      used = used || !cells[column].empty();
      add(tally, cells[column]);
    }
    if (used) ++used_;
    if (tally.quantities > tally.words) numeric_.push_back(column);
  }

  static void add(Tally& tally, const std::string& cell) {
    if (!is_missing_number(cell)) ++(is_quantity(cell) ? tally.quantities : tally.words);
  }

  Tally count_numeric(const SampleRow& row) const {
    const std::size_t shift = row.cells.size() + 1 == width_ && used_ == width_ ? 1 : 0;
    Tally tally;
    for (const std::size_t column : numeric_) {
      if (column >= shift && column < row.cells.size() + shift)
        add(tally, row.cells[column - shift]);
    }
    return tally;
  }

  // The first cell counts even if it is empty, as it is over an index column.
  static std::size_t filled(const SampleRow& row) {
    const auto empty = std::count(row.cells.begin() + 1, row.cells.end(), "");
    return row.cells.size() - static_cast<std::size_t>(empty);
  }

  // pandas names columns 0, 1, 2, ... by default, and wide tables name them by year.
  bool counts_up(const SampleRow& row) const {
    std::vector<double> values;
    for (const std::size_t column : numeric_) {
      if (column >= row.cells.size() || row.cells[column].empty()) continue;
      const auto value = parse_plain_number(row.cells[column], '.');
      if (!value || (!values.empty() && *value != values.back() + 1)) return false;
      values.push_back(*value);
    }
    if (values.empty()) return false;
    if (values.front() == 0) return row.cells.front().empty() || stands_out(row, values.size());
    return values.front() >= 1800 && values.front() <= 2100 && values.size() > 1;
  }

  // 0,1,2 may as well be a row of small counts, unless fractions stand below.
  bool stands_out(const SampleRow& row, std::size_t count) const {
    const auto& below = rows_->back().cells;
    const auto has_mark = [](const auto& cell) { return cell.find_first_of(".,") != cell.npos; };
    return count == row.cells.size() && count > 1 && std::ranges::all_of(below, has_mark) &&
           std::ranges::none_of(row.cells, has_mark);
  }

  // Most of its cells come again in their columns, and not as a second copy of a header would.
  bool recurs(std::size_t index) const {
    const auto& cells = (*rows_)[index].cells;
    const auto later = rows_->begin() + static_cast<std::ptrdiff_t>(index) + 1;
    std::size_t recurring = 0;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const auto repeats = [&](const SampleRow& row) {
        return column < row.cells.size() && row.cells[column] == cells[column] &&
               !cells[column].empty() && (cells.size() == 1 || row.cells != cells);
      };
      if (std::any_of(later, rows_->end(), repeats)) ++recurring;
    }
    return 2 * recurring > cells.size();
  }

  const SampleRows* rows_;
  std::size_t width_ = 1;
  std::size_t used_ = 0;
  std::vector<std::size_t> numeric_;
};

bool follows_gap(const SampleRows& rows, std::size_t index) {
  return index > 0 && rows[index].line > rows[index - 1].last_line + 1;
}

// The row of names among rows of words: below those of groups, and above one of units.
std::size_t best_header(const SampleRows& rows, const Body& body, std::size_t first) {
  std::size_t best = first;
  for (std::size_t i = first + 1; i + 1 < rows.size() && body.is_header(rows[i]); ++i) {
    const bool after_title = rows[i].cells.size() == 1 && rows[i].line > rows[i - 1].line + 1;
    if (after_title || rows[best].is_signed() || distinct(rows[i]) > distinct(rows[best])) best = i;
  }
  return best;
}

// Export details such as "Rows,120" can be as wide as a narrow table, but a blank line ends them.
std::optional<std::size_t> header_after_details(const SampleRows& rows, const Body& body,
                                                std::size_t first) {
  constexpr std::size_t most_details = 12;
  for (std::size_t i = first + 1; i + 1 < rows.size() && i <= first + most_details; ++i) {
    if (!follows_gap(rows, i)) continue;
    const bool narrow =
        rows[first].cells.size() < rows[i].cells.size() || distinct(rows[first]) <= 2;
    const bool fresh = rows[i].cells != rows[first].cells && !follows_gap(rows, i + 1);
    if (narrow && fresh && body.is_header(rows[i]) && body.is_data(i + 1)) return i;
  }
  return std::nullopt;
}

}  // namespace

Start find_start(const SampleRows& rows, const Format& format) {
  if (format.header == false) return {0, false};
  if (rows.size() == 1) return {0, format.header || !is_quantity(rows[0].cells.front())};
  const Body body(rows);
  std::size_t row = 0;
  if (!format.skip) {
    while (row < rows.size() && body.is_title(rows[row])) ++row;
    if (row == rows.size()) return {};
    if (const auto later = header_after_details(rows, body, row)) return {*later, true};
    if (!body.is_data(row)) return {best_header(rows, body, row), true};
  }
  if (format.header || !body.is_data(row)) return {row, true};
  // A sparse row directly above the data is a header after all; rows that misfit it are errors.
  const bool under_names = row > 0 && !follows_gap(rows, row) && !body.is_remark(rows[row - 1]) &&
                           (distinct(rows[row - 1]) > 1 || rows[row].cells.size() == 1);
  return under_names ? Start{row - 1, true} : Start{row, false};
}

}  // namespace leaklab::tables
