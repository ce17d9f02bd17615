// The command that a report offers its reader, who may have only the page and the program.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "report/parts.hpp"

namespace leaklab::host {
namespace {

// As one word for a shell, which no program takes for a flag.
std::string shell_word(std::string text) {
  if (text.starts_with('-')) text.insert(0, "./");
  constexpr auto plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./";
  if (text.find_first_not_of(plain) == std::string::npos) return text;
  replace_all(text, "'", "'\\''");
  return "'" + text + "'";
}

}  // namespace

double to_own_unit(const CellResult& cell, const Results& results) {
  const std::string& own = field(results.provenance, "unit of " + cell.file);
  const auto shown = std::ranges::find_if(
      cell.rows, [](const Row& row) { return row.unit == "nats" || row.unit == "bits"; });
  if (own.empty() || (shown != cell.rows.end() && shown->unit == own)) return 1;
  return own == "nats" ? std::numbers::ln2 : std::numbers::log2e;
}

// The page adds the budget that it shows. Only a table has rows of its own to release.
std::string release_command(const CellResult& cell) {
  const bool of_table = std::ranges::any_of(cell.rows, [](const Row& row) {
    return row.evidence.law == Evidence::Law::table ||
           row.evidence.law == Evidence::Law::population;
  });
  if (!of_table || cell.file.empty() || is_identity(*cell.mechanism)) return "";
  return fmt::format("leaklab release --from {} --cell {} --out released.csv",
                     shell_word(cell.file), shell_word(cell.id));
}

}  // namespace leaklab::host
