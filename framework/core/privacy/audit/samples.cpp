#include "audit/samples.hpp"

#include <leaklab/error.hpp>
#include <leaklab/evidence.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "tables/cell.hpp"
#include "tables/numbers.hpp"

namespace leaklab::audit {
namespace {

using Names = std::vector<std::string>;
using Pair = std::array<ColumnView, 2>;

// The number that each level spells, or NaN.
std::vector<double> numbers_in(const Names& levels) {
  const auto needs_comma = [](const std::string& level) {
    return tables::parse_number(level, ',') && !tables::parse_number(level, '.');
  };
  const char decimal = std::ranges::any_of(levels, needs_comma) ? ',' : '.';
  const tables::Format format{.decimal = decimal};
  std::vector<double> numbers;
  for (const std::string& level : levels) {
    const auto number = tables::parse_number(level, decimal);
    numbers.push_back(number ? *number : tables::Cell(level, format).number().value_or(unknown));
  }
  return numbers;
}

std::vector<double> numbers_of(const Pair& pair) {
  std::vector<double> numbers;
  for (const ColumnView& column : pair) {
    const std::vector<double> of_level = numbers_in(column.levels());
    for (std::size_t row = 0; row < column.values().size(); ++row) {
      numbers.push_back(column.categorical() ? of_level[column.code(row)] : column[row]);
    }
  }
  return numbers;
}

// Each file has its own codes, so categories are matched by name. A file that was read as numbers
// has lost its spellings, and those of the other must then not tell the two apart.
void add_texts(Frame& both, const std::string& name, const Pair& pair,
               std::span<const double> numbers) {
  const bool spelled = pair[0].categorical() && pair[1].categorical();
  std::map<std::string, double> codes;
  std::vector<const double*> cells;
  for (const ColumnView& column : pair) {
    for (std::size_t row = 0; row < column.values().size(); ++row) {
      std::string level = column.categorical() ? column.level(column.code(row)) : LEAKLAB_GAP;
      if (!spelled && tables::is_missing_number(level)) level = LEAKLAB_GAP;
      if (!spelled && !std::isnan(numbers[cells.size()])) level = "a number";
      cells.push_back(&codes[level]);
    }
  }
  // By name: in the order of appearance, a high code would give away the second file.
  Names levels;
  for (auto& [level, code] : codes) {
    code = static_cast<double>(levels.size());
    levels.push_back(level);
  }
  std::vector<double> values(cells.size());
  std::ranges::transform(cells, values.begin(), [](const double* code) { return *code; });
  both.add(name, std::move(values), ColumnType::categorical, levels);
}

void add_stacked(Frame& both, const Pair& pair) {
  // A file with no header has columns named 1, 2, ..., which would read as numbers in an event.
  const bool numbered = pair[0].name().find_first_not_of("0123456789") == std::string::npos;
  const std::string name = (numbered ? "column " : "") + pair[0].name();
  std::vector<double> numbers = numbers_of(pair);
  if (!pair[0].categorical() && !pair[1].categorical()) {
    both.add(name, std::move(numbers), ColumnType::continuous);
    return;
  }
  add_texts(both, name, pair, numbers);
  if (!std::ranges::all_of(numbers, [](double number) { return std::isnan(number); })) {
    both.add(name + " as a number", std::move(numbers), ColumnType::continuous);
  }
}

}  // namespace

Frame stacked(FrameView first, FrameView second) {
  if (first.columns() != second.columns()) {
    throw BadInput("the samples have " + std::to_string(first.columns()) + " and " +
                   std::to_string(second.columns()) + " columns; they must have the same");
  }
  if (first.rows() == 0 || second.rows() == 0) {
    throw BadInput("the samples have " + std::to_string(first.rows()) + " and " +
                   std::to_string(second.rows()) + " rows; each needs the outputs under one input");
  }
  Frame both;
  for (std::size_t i = 0; i < first.columns(); ++i) add_stacked(both, {first[i], second[i]});
  return both;
}

}  // namespace leaklab::audit
