#include "tables/column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "columns/gaps.hpp"
#include "data/columns.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

void drop_unused_levels(Column& column) {
  std::vector<double> codes(column.levels.size(), unknown);
  for (const double code : column.values) codes[static_cast<std::size_t>(code)] = 0;
  std::vector<std::string> kept;
  for (std::size_t code = 0; code < codes.size(); ++code) {
    if (std::isnan(codes[code])) continue;
    codes[code] = static_cast<double>(kept.size());
    kept.push_back(std::move(column.levels[code]));
  }
  for (double& code : column.values) code = codes[static_cast<std::size_t>(code)];
  column.levels = std::move(kept);
}

void keep_rows(Column& column, const std::vector<bool>& dropped) {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < dropped.size(); ++row) {
    if (!dropped[row]) column.values[kept++] = column.values[row];
  }
  column.values.resize(kept);
  if (column.cells.rows() > 0) {
    column.cells = host::rows_of(column.cells, columns::rows_unless(dropped));
  }
  if (column.type == ColumnType::categorical) drop_unused_levels(column);
}

bool is_named_like_identifier(const std::string& name) {
  const std::string lower = ascii_lower(name);
  const bool separated = lower.ends_with("_id") || lower.ends_with(" id") || lower.ends_with("-id");
  return lower == "id" || lower == "ssn" || separated || name.ends_with("Id") ||
         name.ends_with("ID");
}

// Nearly every row has a text of its own, or the numbers count the rows, or the name says so.
bool is_identifier(const Column& column) {
  const std::size_t rows = column.values.size();
  if (rows < 20) return false;
  if (column.type == ColumnType::categorical) return 10 * column.levels.size() >= 9 * rows;
  if (column.type != ColumnType::integer || column.is_time) return false;
  if (is_named_like_identifier(column.name)) return true;
  const double widest = std::floor(1.5 * static_cast<double>(rows));
  double low = column.values.front();
  double high = low;
  std::vector<bool> seen((2 * static_cast<std::size_t>(widest)) + 1);
  for (const double value : column.values) {
    low = std::min(low, value);
    high = std::max(high, value);
    if (std::isnan(value) || high - low > widest) return false;
    const auto place = static_cast<std::size_t>(value - column.values.front() + widest);
    if (seen[place]) return false;
    seen[place] = true;
  }
  return true;
}

std::optional<std::pair<std::string, std::string>> lookalike_levels(const Column& column) {
  std::unordered_map<std::string, const std::string*> seen;
  for (const std::string& level : column.levels) {
    std::string key = folded(level);
    if (key.ends_with('.')) key.pop_back();
    const auto [first, is_new] = seen.emplace(std::move(key), &level);
    if (!is_new) return std::pair(*first->second, level);
  }
  return std::nullopt;
}

// From a sample of the rows, so that it costs a large table nothing.
std::optional<double> sentinel_of(const Column& column) {
  constexpr std::size_t sampled = 512;
  constexpr std::ptrdiff_t least_repeats = 5;
  if (column.type == ColumnType::categorical || column.is_time) return std::nullopt;
  std::vector<double> values;
  for (std::size_t row = 0; row < column.values.size();
       row += 1 + (column.values.size() / sampled)) {
    if (!std::isnan(column.values[row])) values.push_back(column.values[row]);
  }
  if (values.empty()) return std::nullopt;
  const double least = std::ranges::min(values);
  if (least > -9 || std::ranges::count(values, least) < least_repeats) return std::nullopt;
  std::erase(values, least);
  if (values.empty()) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(values);
  const bool apart = low > 0 || low - least > high - low;
  return low < high && apart ? std::optional(least) : std::nullopt;
}

}  // namespace

void warn_of_sentinels(const std::vector<Column>& columns, const std::string& label,
                       const Context& context) {
  constexpr std::size_t most_named = 3;
  std::map<double, std::vector<std::string>> names;
  for (const Column& column : columns) {
    if (const auto value = sentinel_of(column)) names[*value].push_back(shown(column.name));
  }
  for (const auto& [value, quoted] : names) {
    context.warn(fmt::format(
        "{0}: {1} recurs far below the other numbers of {2}; if it marks a missing value, set "
        "‹na = {1}›",
        label, value, host::first_few(quoted, most_named)));
  }
}

void drop_incomplete_rows(std::vector<Column>& columns, const std::string& label,
                          const Context& context) {
  const std::size_t rows = columns.front().values.size();
  std::vector<bool> dropped(rows);
  std::string gaps;
  for (const Column& column : columns) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (!std::isnan(column.values[row])) continue;
      dropped[row] = true;
      ++count;
    }
    if (count == 0) continue;
    if (gaps.size() > 400) continue;
    gaps += fmt::format("{}{} in {}", gaps.empty() ? "" : ", ", count, shown(column.name));
    if (gaps.size() > 400) gaps += ", ...";
  }
  if (gaps.empty()) return;
  const auto count = static_cast<std::size_t>(std::count(dropped.begin(), dropped.end(), true));
  const char* remedy = "; ‹missing = \"keep\"› counts a gap as a value";
  need(count < rows, "{}: every row has a missing value ({}){}", label, gaps, remedy);
  context.warn(fmt::format("{}: dropped {} of {} with a missing value ({}){}", label, count,
                           counted(rows, "row"), gaps, remedy));
  for (Column& column : columns) keep_rows(column, dropped);
}

void warn_of_oddities(const Column& column, const std::string& label, const Context& context) {
  if (is_identifier(column)) {
    context.warn(fmt::format(
        "{}: column {} looks like an identifier, which singles out people and makes estimates "
        "meaningless; leave it out of them",
        label, shown(column.name)));
  } else if (const auto twins = lookalike_levels(column)) {
    context.warn(
        fmt::format("{}: column {} has both {} and {}, which count as different categories", label,
                    shown(column.name), shown(twins->first), shown(twins->second)));
  }
}

}  // namespace leaklab::tables
