// Tables that pdfLaTeX compiles with no package, whatever their labels hold.
#include <fmt/format.h>
#include <leaklab/render.hpp>

#include <map>
#include <ostream>

#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

using namespace host;

// What the standard article class has room for at 10 points: a table cannot break across pages.
constexpr std::size_t most_rows_of_a_float = 40;
constexpr std::size_t most_letters_of_a_line = 64;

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

std::string latex_text(const std::string& raw) {
  const std::string text = terminal_text(raw);
  std::string escaped;
  for (std::size_t at = 0, size = 1; at < text.size(); at += size, size = 1) {
    const bool leads = (text[at] & 0xC0) == 0xC0;
    while (leads && size < 4 && at + size < text.size() && (text[at + size] & 0xC0) == 0x80) ++size;
    if (text[at] == '-' && escaped.ends_with('-')) escaped += "{}";  // or they join into a dash
    escaped += latex_letter(std::string_view(text).substr(at, size));
  }
  return escaped;
}

// A number is set with a true minus sign.
std::string latex_item(const Table::Item& item) {
  std::string text = latex_text(item.text);
  if (!std::isnan(item.value)) replace_all(text, "-", "$-$");
  return text;
}

bool is_wide(const Table& table) {
  constexpr std::size_t letters_between = 2;
  std::size_t letters = 0;
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    std::size_t widest = table.header[i].size();
    for (const auto& row : table.rows) widest = std::max(widest, row[i].text.size());
    letters += widest + letters_between;
  }
  return letters > most_letters_of_a_line;
}

void print_latex_row(const std::vector<Table::Item>& row, std::ostream& out) {
  std::vector<std::string> cells;
  std::ranges::transform(row, std::back_inserter(cells), &latex_item);
  out << joined(cells, " & ") << " \\\\\n";
}

void print_float(const Table& table, std::size_t first, std::ostream& out) {
  const std::size_t end = std::min(table.rows.size(), first + most_rows_of_a_float);
  const bool wide = is_wide(table);
  out << "\\begin{table}\n\\centering\n\\caption{" << latex_text(table.title)
      << (first > 0 ? " (continued)}" : "}") << "\\smallskip\n"
      << (wide ? "\\sbox0{%\n" : "") << "\\begin{tabular}{" << std::string(table.key_columns, 'l')
      << std::string(table.header.size() - table.key_columns, 'r') << "}\n\\hline\n";
  print_latex_row({table.header.begin(), table.header.end()}, out);
  out << "\\hline\n";
  for (std::size_t i = first; i < end; ++i) print_latex_row(table.rows[i], out);
  out << "\\hline\n\\end{tabular}";
  if (wide) {
    out << "}%\n% With graphicx, a table that is wider than the text shrinks to fit.\n"
        << R"(\ifdim\wd0>\linewidth\ifdefined\resizebox)"
        << R"(\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0)";
  }
  out << '\n';
  if (end == table.rows.size()) {
    for (const std::string& note : table.notes)
      out << "\\par\\smallskip{\\small " << latex_text(note) << "}\n";
  }
  out << "\\end{table}\n";
}

}  // namespace

void print_latex(const std::vector<Table>& tables, std::ostream& out) {
  for (const Table& table : tables) {
    if (&table != &tables.front()) out << '\n';
    if (table.rows.empty()) {
      for (const std::string& note : table.notes) out << "% " << latex_text(note) << '\n';
    }
    for (std::size_t first = 0; first < table.rows.size(); first += most_rows_of_a_float) {
      print_float(table, first, out);
    }
  }
}

}  // namespace leaklab
