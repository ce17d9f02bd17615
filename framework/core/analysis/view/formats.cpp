#include "view/formats.hpp"

#include <algorithm>
#include <map>
#include <ostream>

#include "text/text.hpp"

namespace leaklab::host {
namespace {

bool is_interval(const std::string& cell) {
  return cell.starts_with('[') && cell.ends_with(']') && cell.find(", ") != std::string::npos &&
         cell.find_first_not_of("0123456789+-.einf, ", 1) == cell.size() - 1;
}

std::string markdown_text(const std::string& text) {
  if (is_interval(text)) return text;
  std::string escaped;
  for (const char letter : terminal_text(text)) {
    if (std::string_view("\\`*_[]<>|&~$#").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string latex_text(const std::string& text) {
  // In braces, [ and * cannot be taken for arguments of the line break before them.
  static const std::map<char, std::string_view> spellings{{'\\', "\\textbackslash{}"},
                                                          {'~', "\\textasciitilde{}"},
                                                          {'^', "\\textasciicircum{}"},
                                                          {'<', "\\textless{}"},
                                                          {'>', "\\textgreater{}"},
                                                          {'|', "\\textbar{}"},
                                                          {'[', "{[}"},
                                                          {']', "{]}"},
                                                          {'*', "{*}"},
                                                          {'`', "\\textasciigrave{}"}};
  std::string escaped;
  for (const char letter : terminal_text(text)) {
    if (const auto spelling = spellings.find(letter); spelling != spellings.end()) {
      escaped += spelling->second;
      continue;
    }
    if (std::string_view("{}$&#_%").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string line_of(const std::vector<std::string>& cells, const std::string& separator,
                    std::string (*spell)(const std::string&)) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i)
    line += (i == 0 ? "" : separator) + spell(cells[i]);
  return line;
}

using Record = std::vector<std::pair<std::string, std::string>>;

Record record_of(const Table& table, const std::vector<std::string>& row) {
  Record record{{"table", table.name()}};
  record.insert(record.end(), table.constants.begin(), table.constants.end());
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string& name = table.header[i];
    const std::string& cell = row[i];
    if (i < table.key_columns) {
      record.emplace_back(name, cell);
    } else if (name.ends_with("interval")) {
      const std::string stem = name.substr(0, name.rfind("interval"));
      const std::size_t comma = cell.find(", ");
      const bool given = is_interval(cell);
      record.emplace_back(stem + "low", given ? cell.substr(1, comma - 1) : "");
      record.emplace_back(stem + "high",
                          given ? cell.substr(comma + 2, cell.size() - comma - 3) : "");
    } else {
      record.emplace_back(name, cell.starts_with('~') ? cell.substr(1) : cell);
    }
  }
  return record;
}

}  // namespace

void print_markdown(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    out << (&table == &tables.front() ? "" : "\n") << "### " << markdown_text(table.title) << '\n';
    if (!table.rows.empty()) {
      out << "\n| " << line_of(table.header, " | ", &markdown_text) << " |\n|";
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

void print_latex(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    if (&table != &tables.front()) out << '\n';
    if (table.rows.empty()) {
      for (const std::string& note : table.notes) out << "% " << latex_text(note) << '\n';
      continue;
    }
    out << "\\begin{table}\n\\centering\n\\caption{" << latex_text(table.title)
        << "}\n\\begin{tabular}{" << std::string(table.key_columns, 'l')
        << std::string(table.header.size() - table.key_columns, 'r') << "}\n\\hline\n"
        << line_of(table.header, " & ", &latex_text) << " \\\\\n\\hline\n";
    for (const auto& row : table.rows) out << line_of(row, " & ", &latex_text) << " \\\\\n";
    out << "\\hline\n\\end{tabular}\n";
    for (const std::string& note : table.notes)
      out << "\\par{\\small " << latex_text(note) << "}\n";
    out << "\\end{table}\n";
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
    out << line_of(line, ",", [](const std::string& cell) { return csv_text(cell); }) << '\n';
  }
}

}  // namespace leaklab::host
