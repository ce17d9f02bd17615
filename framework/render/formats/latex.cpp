// Tables that pdfLaTeX compiles with no package, whatever their labels hold.
#include <fmt/format.h>
#include <leaklab/render.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <ostream>
#include <set>

#include "formats/letters.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

using namespace host;

// What the standard article class has room for at 10 points: a table cannot break across pages.
constexpr std::size_t most_lines_of_a_float = 40;
constexpr std::size_t most_letters_of_a_line = 64;
constexpr std::size_t most_letters_of_a_part = 80;   // which shrinks to about 8 points
constexpr std::size_t most_letters_of_a_whole = 96;  // 7 points are better than a stray column
constexpr std::size_t most_letters_of_a_cell = 30;
constexpr std::size_t most_letters_of_a_heading = 15;
constexpr std::size_t most_letters_of_a_word = 12;
constexpr std::size_t letters_between = 2;
constexpr std::size_t most_waiting_floats = 16;  // LaTeX stops at too many

// In braces, [ and * cannot be taken for arguments of the line break before them.
const std::map<std::string_view, std::string_view> latex_spellings{{"\\", "\\textbackslash{}"},
                                                                   {"~", "$\\sim$"},
                                                                   {"^", "\\textasciicircum{}"},
                                                                   {"<", "\\textless{}"},
                                                                   {">", "\\textgreater{}"},
                                                                   {"|", "\\textbar{}"},
                                                                   {"[", "{[}"},
                                                                   {"]", "{]}"},
                                                                   {"*", "{*}"},
                                                                   {"`", "\\textasciigrave{}"},
                                                                   {"‹", ""},
                                                                   {"›", ""}};

constexpr std::string_view mathematics =
    " ±pm ×times ≤le ≥ge ≈approx ∞infty →to αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta"
    " θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega"
    " ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ";

// Of a letter beyond ASCII, in UTF-8.
unsigned code_of(std::string_view letter) {
  unsigned code = static_cast<unsigned char>(letter[0]) & (0x7FU >> letter.size());
  for (const char byte : letter.substr(1))
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  return code;
}

// Latin letters and common signs, but for those that TeX's first fonts lack.
bool is_typeset(std::string_view letter) {
  constexpr std::string_view lacking = "«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";
  constexpr std::string_view punctuation = "–—‘’“”…€";
  if (letter.size() == 3) return punctuation.find(letter) != std::string_view::npos;
  return letter.size() == 2 && code_of(letter) >= 0xA0 && code_of(letter) < 0x17F &&
         lacking.find(letter) == std::string_view::npos;
}

std::string latex_letter(std::string_view letter) {
  if (const auto spelling = latex_spellings.find(letter); spelling != latex_spellings.end())
    return std::string(spelling->second);
  if (letter.size() == 1) {
    if ((letter[0] & 0x80) != 0) return "?";  // a byte of no UTF-8
    return (letter.find_first_of("{}$&#_%") == 0 ? "\\" : "") + std::string(letter);
  }
  if (const std::size_t at = mathematics.find(" " + std::string(letter));
      at != std::string_view::npos) {
    const std::string_view rest = mathematics.substr(at + 1 + letter.size());
    return fmt::format("$\\{}$", rest.substr(0, rest.find(' ')));
  }
  if (is_typeset(letter)) return std::string(letter);
  // XeTeX and LuaTeX take any letter; pdfTeX would stop at it.
  return fmt::format(R"(\ifdefined\Umathchar {}\else{{[U+{:04X}]}}\fi{{}})", letter,
                     code_of(letter));
}

std::string latex_text(const std::string& raw, bool breakable = false) {
  const std::string text = terminal_text(raw);
  std::string escaped;
  std::size_t unbroken = 0;
  for (std::size_t at = 0, size = 1; at < text.size(); at += size, size = 1) {
    const bool leads = (text[at] & 0xC0) == 0xC0;
    while (leads && size < 4 && at + size < text.size() && (text[at + size] & 0xC0) == 0x80) ++size;
    if (text[at] == '-' && escaped.ends_with('-')) escaped += "{}";  // or they join into a dash
    escaped += latex_letter(std::string_view(text).substr(at, size));
    unbroken = text[at] == ' ' ? 0 : unbroken + 1;
    if (breakable && (text[at] == '_' || unbroken > most_letters_of_a_word)) {
      escaped += text[at] == '_' ? "\\allowbreak{}" : "\\penalty500{}";
      if (text[at] == '_') unbroken = 0;
    }
  }
  return escaped;
}

using Items = std::vector<Table::Item>;
using Places = std::vector<std::size_t>;

// In letters. What is longer wraps.
Places widths_of(const Table& table) {
  Places widths;
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    std::size_t widest = std::min(letters_in(table.header[i]), most_letters_of_a_heading);
    for (const auto& row : table.rows) widest = std::max(widest, letters_in(row[i].text));
    widths.push_back(std::min(widest, most_letters_of_a_cell));
  }
  return widths;
}

std::size_t letters_across(const Places& columns, const Places& widths) {
  std::size_t letters = 0;
  for (const std::size_t i : columns) letters += widths[i] + letters_between;
  return letters;
}

// The fewest first columns that tell the rows apart.
Places naming_columns(const Table& table) {
  Places columns;
  std::vector<std::string> names(table.rows.size());
  while (columns.size() < table.key_columns) {
    for (std::size_t i = 0; i < names.size(); ++i)
      names[i] += table.rows[i][columns.size()].text + '\0';
    columns.push_back(columns.size());
    if (std::set(names.begin(), names.end()).size() == names.size()) break;
  }
  return columns;
}

// The columns of each part of a table. Each has a column of numbers, and names its rows.
std::vector<Places> parts_of(const Table& table, const Places& widths) {
  Places all(widths.size());
  std::iota(all.begin(), all.end(), 0);
  if (letters_across(all, widths) <= most_letters_of_a_whole) return {all};
  std::vector<Places> parts(1);
  for (std::size_t i = 0; i < widths.size(); ++i) {
    const std::size_t letters = letters_across(parts.back(), widths) + widths[i];
    if (i > table.key_columns && letters > most_letters_of_a_part)
      parts.push_back(naming_columns(table));
    parts.back().push_back(i);
  }
  return parts;
}

// Some columns of a table.
struct Part {
  const Table& table;
  const Places& columns;
  const Places& widths;

  // With room for the ragged ends of a text that wraps.
  std::size_t lines_of(const Items& row) const {
    std::size_t lines = 1;
    for (const std::size_t i : columns) {
      const std::size_t letters = letters_in(row[i].text);
      if (letters > widths[i]) lines = std::max(lines, 1 + (5 * letters / (4 * widths[i])));
    }
    return lines;
  }

  // The end of the float that starts at this row.
  std::size_t end_from(std::size_t first) const {
    std::size_t lines = lines_of({table.header.begin(), table.header.end()}) - 1;
    std::size_t end = first;
    for (; end < table.rows.size(); ++end) {
      lines += lines_of(table.rows[end]);
      if (end > first && lines > most_lines_of_a_float) break;
    }
    return end;
  }

  // `line` is the one of a wrapped text that stands level with the rest: the top or the bottom.
  void print_row(const Items& row, char line, std::ostream& out) const {
    std::vector<std::string> cells;
    for (const std::size_t i : columns) {
      const bool wraps = letters_in(row[i].text) > widths[i];
      std::string text = latex_text(row[i].text, wraps);
      if (!std::isnan(row[i].value)) replace_all(text, "-", "$-$");  // a true minus sign
      if (wraps) {
        text = fmt::format(R"(\parbox[{}]{{{}em}}{{\ragged{}\strut {}\strut}})", line,
                           0.5 * static_cast<double>(widths[i]),
                           i < table.key_columns ? "right" : "left", text);
      }
      cells.push_back(std::move(text));
    }
    out << joined(cells, " & ") << " \\\\\n";
  }

  void print_rows(std::size_t first, std::size_t end, std::ostream& out) const {
    const bool wide = letters_across(columns, widths) > most_letters_of_a_line;
    out << (wide ? "\\sbox0{%\n" : "") << "\\begin{tabular}{";
    for (const std::size_t i : columns) out << (i < table.key_columns ? 'l' : 'r');
    out << "}\n\\hline\n";
    print_row({table.header.begin(), table.header.end()}, 'b', out);
    out << "\\hline\n";
    for (std::size_t i = first; i < end; ++i) print_row(table.rows[i], 't', out);
    out << "\\hline\n\\end{tabular}";
    if (wide) {
      out << "}%\n% With graphicx, a table that is wider than the text shrinks to fit.\n"
          << R"(\ifdim\wd0>\linewidth\ifdefined\resizebox)"
          << R"(\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0)";
    }
    out << '\n';
  }
};

// `floats` counts those of the whole output.
void print_floats(const Table& table, std::size_t& floats, std::ostream& out) {
  const Places widths = widths_of(table);
  const std::vector<Places> parts = parts_of(table, widths);
  for (const Places& columns : parts) {
    const Part part{table, columns, widths};
    for (std::size_t first = 0; first < table.rows.size();) {
      const std::size_t end = part.end_from(first);
      if (floats > 0 && floats % most_waiting_floats == 0) out << "\\clearpage\n";
      ++floats;
      out << "\\begin{table}\n\\centering\n\\caption{" << latex_text(table.title)
          << (first > 0 || &columns != &parts.front() ? " (continued)}" : "}") << "\\smallskip\n";
      part.print_rows(first, end, out);
      if (end == table.rows.size() && &columns == &parts.back()) {
        for (const std::string& note : table.notes)
          out << "\\par\\smallskip{\\small " << latex_text(note) << "}\n";
      }
      out << "\\end{table}\n";
      first = end;
    }
  }
}

}  // namespace

void print_latex(const std::vector<Table>& tables, std::ostream& out) {
  std::size_t floats = 0;
  for (const Table& table : tables) {
    if (&table != &tables.front()) out << '\n';
    if (table.rows.empty()) {
      for (const std::string& note : table.notes) out << "% " << latex_text(note) << '\n';
    } else {
      print_floats(table, floats, out);
    }
  }
}

}  // namespace leaklab
