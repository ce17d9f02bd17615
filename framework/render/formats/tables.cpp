#include <leaklab/render.hpp>

#include <algorithm>
#include <ostream>

#include "formats/letters.hpp"
#include "results/summary.hpp"

namespace leaklab {
namespace {

using namespace host;
using Items = std::vector<Table::Item>;

Items header_of(const Table& table) { return {table.header.begin(), table.header.end()}; }

void print_table(const Table& table, std::ostream& out) {
  if (!table.title.empty()) out << terminal_text(table.title) << '\n';
  std::vector<std::size_t> widths(table.header.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    widths[i] = letters_in(table.header[i]);
    for (const auto& row : table.rows) widths[i] = std::max(widths[i], letters_in(row[i].text));
  }
  const auto print_row = [&](const Items& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - letters_in(row[i].text), ' ');
      line += "  " + (i < table.key_columns ? row[i].text + padding : padding + row[i].text);
    }
    out << terminal_text(line.erase(line.find_last_not_of(' ') + 1)) << '\n';
  };
  if (!table.rows.empty()) print_row(header_of(table));
  for (const auto& row : table.rows) print_row(row);
  for (const std::string& note : table.notes) out << "  " << terminal_text(note) << '\n';
}

std::string markdown_text(const Table::Item& item) {
  if (!std::isnan(item.low) && !item.text.ends_with('*')) return item.text;
  std::string escaped;
  for (const char letter : terminal_text(item.text)) {
    if (std::string_view("\\`*_[]<>|&~$#").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string line_of(const Items& cells, const std::string& separator,
                    std::string (*spell)(const Table::Item&)) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i)
    line += (i == 0 ? "" : separator) + spell(cells[i]);
  return line;
}

Fields record_of(const Table& table, const Items& row) {
  Fields record{{"table", table.name()}};
  record.insert(record.end(), table.constants.begin(), table.constants.end());
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string& name = table.header[i];
    const Table::Item& item = row[i];
    if (i >= table.key_columns && name.ends_with("interval")) {
      const std::string stem = name.substr(0, name.rfind("interval"));
      record.emplace_back(stem + "low", short_text(item.low));
      record.emplace_back(stem + "high", short_text(item.high));
    } else if (!std::isnan(item.spread)) {
      record.emplace_back(name, short_text(item.value));
      record.emplace_back(name + " spread", short_text(item.spread));
    } else {
      record.emplace_back(name, item.near_zero ? short_text(item.value) : item.text);
    }
  }
  return record;
}

}  // namespace

std::vector<Table> shown_tables(const Comparison& comparison, std::size_t most_rows) {
  std::vector<Table> tables = comparison.tables;
  for (Table& table : tables) {
    if (table.rows.size() <= most_rows) continue;
    table.notes.insert(table.notes.begin(), "and " + std::to_string(table.rows.size() - most_rows) +
                                                " more rows, which `compare` shows");
    table.rows.resize(most_rows);
  }
  if (const auto& caveats = comparison.results->caveats; !caveats.empty()) {
    tables.insert(tables.begin(), {.title = "Caution", .notes = caveats});
  }
  return tables;
}

void print_tables(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    if (&table != &tables.front()) out << '\n';
    print_table(table, out);
  }
}

void print_markdown(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    out << (&table == &tables.front() ? "" : "\n") << "### " << markdown_text(table.title) << '\n';
    if (!table.rows.empty()) {
      out << "\n| " << line_of(header_of(table), " | ", &markdown_text) << " |\n|";
      for (std::size_t i = 0; i < table.header.size(); ++i) {
        out << (i < table.key_columns ? "---|" : "---:|");
      }
      out << '\n';
    }
    for (const auto& row : table.rows) out << "| " << line_of(row, " | ", &markdown_text) << " |\n";
    if (!table.notes.empty()) out << '\n';
    for (const std::string& note : table.notes) out << "- " << markdown_text(note) << '\n';
  }
}

void print_notes(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    for (const std::string& note : table.notes) {
      if (note != near_zero_note) out << terminal_text(note) << '\n';
    }
  }
}

void print_csv(const std::vector<Table>& tables, std::ostream& out) {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> lines;
  for (const Table& table : tables) {
    for (const auto& row : table.rows) {
      std::vector<std::string>& line = lines.emplace_back();
      for (const auto& [name, cell] : record_of(table, row)) {
        const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
        if (place == names.size()) names.push_back(name);
        line.resize(names.size());
        line[place] = cell;
      }
    }
  }
  if (lines.empty()) return;
  lines.insert(lines.begin(), names);
  for (std::vector<std::string>& line : lines) {
    line.resize(names.size());
    out << line_of({line.begin(), line.end()}, ",", [](const Table::Item& item) {
      return csv_text(item.text);
    }) << '\n';
  }
}

}  // namespace leaklab
