#include "view/table.hpp"

#include <algorithm>
#include <ostream>

#include "text/text.hpp"

namespace leaklab::host {
namespace {

std::size_t letters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string constants_text(const Table& table) {
  std::string text;
  for (const auto& [name, value] : table.constants) {
    text += (text.empty() ? ": " : ", ") + name + " " + value;
  }
  return text;
}

void print_table(const Table& table, std::ostream& out) {
  if (!table.title.empty()) out << terminal_text(table.title) << '\n';
  std::vector<std::size_t> widths(table.header.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    widths[i] = letters_in(table.header[i]);
    for (const auto& row : table.rows) widths[i] = std::max(widths[i], letters_in(row[i]));
  }
  const auto print_row = [&](const std::vector<std::string>& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - letters_in(row[i]), ' ');
      line += "  " + (i < table.key_columns ? row[i] + padding : padding + row[i]);
    }
    out << terminal_text(line.erase(line.find_last_not_of(' ') + 1)) << '\n';
  };
  if (!table.rows.empty()) print_row(table.header);
  for (const auto& row : table.rows) print_row(row);
  for (const std::string& note : table.notes) out << "  " << terminal_text(note) << '\n';
}

}  // namespace

void Table::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

std::string Table::name() const {
  return title.substr(0, title.size() - constants_text(*this).size());
}

void Table::compact(std::size_t movable) {
  if (rows.empty()) return;
  title = name();
  for (std::size_t i = header.size(); i-- > 0;) {
    const std::string first = rows.front()[i];
    const bool constant =
        std::ranges::all_of(rows, [&](const auto& row) { return row[i] == first; });
    if (!constant || (i >= movable && !first.empty())) continue;
    if (!first.empty()) constants.emplace(constants.begin(), header[i], first);
    const auto offset = static_cast<std::ptrdiff_t>(i);
    header.erase(header.begin() + offset);
    for (auto& row : rows) row.erase(row.begin() + offset);
    if (i < key_columns) --key_columns;
  }
  title += constants_text(*this);
}

void print_tables(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    if (&table != &tables.front()) out << '\n';
    print_table(table, out);
  }
}

}  // namespace leaklab::host
