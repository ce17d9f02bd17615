// A sheet as CSV text with one line for each of its rows, so that the rules for text files find its
// table.
#include <fmt/format.h>

#include <memory>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"
#include "workbook/workbook.hpp"

namespace leaklab::tables {
namespace {

constexpr std::size_t most_sheet_columns = 16'384;
constexpr std::size_t most_sheet_rows = 1 << 24;  // LibreOffice's; Excel has 2^20

// From 1, of a cell such as AB12.
std::size_t column_number(std::string_view cell) {
  std::size_t number = 0;
  for (const char letter : cell.substr(0, 4)) {
    if (letter < 'A' || letter > 'Z') break;
    number = (26 * number) + static_cast<std::size_t>(letter - 'A') + 1;
  }
  return number;
}

class SheetRows {
 public:
  SheetRows(Workbook& book, const Workbook::Sheet& sheet, char decimal)
      : book_(&book), rows_(book.zip(), sheet.file, "row"), decimal_(decimal) {
    if (!rows_.file_exists()) book.zip().refuse();
  }

  // Rows and cells that are empty need not be saved, and those that are need not say where.
  bool next() {
    const XmlNode row = rows_.next();
    if (!row) return false;
    const std::size_t before = number++;
    if (!row.attribute("r").empty() && !host::parses(row.attribute("r"), number)) number = 0;
    if (number <= before || number > most_sheet_rows) book_->zip().refuse();
    cells.clear();
    has_saved_cells = static_cast<bool>(row.child("c"));
    std::size_t column = 0;
    std::size_t bytes = 0;  // a row that is too long need not get longer
    for (XmlNode cell = row.child("c"); cell && bytes <= max_row_bytes; cell = cell.next("c")) {
      const std::size_t last = column++;
      if (!cell.attribute("r").empty()) column = column_number(cell.attribute("r"));
      if (column <= last || column > most_sheet_columns) book_->zip().refuse();
      std::string text = book_->text_of(cell, decimal_);
      if (text.empty()) continue;
      bytes += text.size();
      cells.resize(column);
      cells.back() = std::move(text);
    }
    return true;
  }

  std::size_t number = 0;
  std::vector<std::string> cells;  // up to the last that is filled
  bool has_saved_cells = false;

 private:
  Workbook* book_;
  XmlElements rows_;
  char decimal_;
};

bool has_filled_cell(Workbook& book, const Workbook::Sheet& sheet) {
  for (SheetRows rows(book, sheet, '.'); rows.next();) {
    if (!rows.cells.empty()) return true;
  }
  return false;
}

const Workbook::Sheet& chosen_sheet(Workbook& book, const ByteInput& bytes, const Format& format) {
  const std::vector<Workbook::Sheet>& sheets = book.sheets();
  std::vector<std::string> names;
  std::vector<const Workbook::Sheet*> fitting;
  for (const Workbook::Sheet& sheet : sheets) {
    names.push_back(sheet.name);
    // In a guarded file no row may decide which sheet is read.
    if (format.sheet ? folded(sheet.name) == folded(*format.sheet)
                     : bytes.guarded() || has_filled_cell(book, sheet)) {
      fitting.push_back(&sheet);
    }
  }
  if (fitting.size() == 1) return *fitting.front();
  if (!format.sheet && fitting.empty()) return sheets.front();
  std::size_t place = 0;
  if (format.sheet && host::parses(*format.sheet, place) && place >= 1 && place <= sheets.size()) {
    return sheets[place - 1];
  }
  throw BadInput(fmt::format(
      "{}: {}; set {} to {}", bytes.label(),
      format.sheet ? "there is no sheet " + shown(*format.sheet) : "it has several sheets",
      setting("sheet", "NAME"),
      bytes.guarded() ? "the name of one, or its number from 1" : "one of " + listed(names)));
}

void append_cell(std::string& line, std::string text) {
  if (text.find_first_of("\r\n") != std::string::npos) {
    for (const char* end : {"\r\n", "\r", "\n"}) replace_all(text, end, sheet_line_break);
  }
  if (text.find_first_of(",\"") == std::string::npos) {
    line += text;
    return;
  }
  replace_all(text, "\"", "\"\"");
  line.append(1, '"').append(text).append(1, '"');
}

// Lines are as wide as the widest row, as when a spreadsheet saves CSV. In a guarded file each ends
// with its last filled cell, so that no row has a say in another's line.
class SheetText {
 public:
  SheetText(ByteInput& bytes, const Format& format) : book_(bytes.whole_file(), bytes.label()) {
    const Workbook::Sheet& sheet = chosen_sheet(book_, bytes, format);
    for (SheetRows all(book_, sheet, '.'); !bytes.guarded() && all.next();) {
      least_width_ = std::max(least_width_, all.cells.size());
    }
    rows_ = std::make_unique<SheetRows>(book_, sheet, format.decimal.value_or('.'));
  }

  bool append_line(std::string& text) {
    const std::size_t before = rows_->number;
    if (!rows_->next()) return false;
    text.append(rows_->number - before - 1, '\n');
    std::vector<std::string>& cells = rows_->cells;
    const std::size_t width = std::max(least_width_, cells.size());
    for (std::size_t column = 0; rows_->has_saved_cells && column < width; ++column) {
      if (column > 0) text += ',';
      if (column < cells.size()) append_cell(text, std::move(cells[column]));
    }
    text += '\n';
    return true;
  }

 private:
  Workbook book_;
  std::unique_ptr<SheetRows> rows_;
  std::size_t least_width_ = 1;
};

}  // namespace

void open_sheet(ByteInput& bytes, Format& format) {
  bytes.replace_by([sheet = std::make_shared<SheetText>(bytes, format)](std::string& text) {
    return sheet->append_line(text);
  });
  format.delimiter = ',';
  format.decimal = format.decimal.value_or('.');
  format.encoding.reset();
  format.of_sheet = true;
}

}  // namespace leaklab::tables
