#include "audit/trial.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "columns/well_formed.hpp"
#include "tables/cell.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/stream_columns.hpp"
#include "text/nearest.hpp"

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

// For each column of `first`, its place in `second`: by name if they have the same names.
std::vector<std::size_t> partners(FrameView first, FrameView second, const Context& context) {
  std::vector<std::size_t> places(first.columns());
  std::iota(places.begin(), places.end(), 0);
  if (first.names() == second.names()) return places;
  const auto named = tables::select_named(second.names(), {first.names()});
  if (named && std::ranges::is_permutation(named->positions, places)) return named->positions;
  context.warn(fmt::format(
      "the samples name their columns differently, so these are paired by position: {} with {}",
      tables::listed(first.names()), tables::listed(second.names())));
  return places;
}

// The rows of `first` and then of `second`, in which equal outcomes are equal whichever file they
// are in.
Frame stacked(FrameView first, FrameView second, const Context& context) {
  host::need(first.columns() == second.columns(),
             "the samples have {} and {} columns; they must have the same", first.columns(),
             second.columns());
  host::need(first.rows() > 0 && second.rows() > 0,
             "the samples have {} and {} rows; each needs the outputs under one input",
             first.rows(), second.rows());
  const std::vector<std::size_t> places = partners(first, second, context);
  Frame both;
  for (std::size_t i = 0; i < places.size(); ++i) add_stacked(both, {first[i], second[places[i]]});
  return both;
}

Frame sides(std::size_t first, std::size_t second) {
  std::vector<double> codes(first + second, 1);
  std::fill_n(codes.begin(), first, 0);
  Frame secret;
  secret.add("input", std::move(codes), ColumnType::categorical, {"first", "second"});
  return secret;
}

Finding judge(const Cell& cell, const std::string& inputs, const Test& test, Context& context) {
  Settings settings{{"delta", test.delta}, {"confidence", test.confidence}, {"bits", test.bits}};
  if (!std::isnan(test.epsilon)) settings.emplace_back("claim", test.epsilon);
  Recorder reports;
  Context part = context.part(reports, context.random().fork(), context.threads());
  create<Measure>("dp_audit", settings, part).measure(cell, part);
  Finding finding{inputs, test.epsilon, test.delta, test.steps};
  for (const Metric& metric : reports.metrics) {
    if (metric.name == "epsilon_lower") {
      finding.lower = metric.value;
      finding.evidence = metric.evidence;
    }
    if (metric.name == "epsilon_exact") finding.exact = metric.value;
  }
  constexpr std::string_view prefix = "event: ";
  for (const std::string& note : reports.notes) {
    if (note.starts_with(prefix)) finding.event = note.substr(prefix.size());
  }
  return finding;
}

}  // namespace

Finding try_pair(const Mechanism& mechanism, FrameView pair, std::size_t draws, const Test& test,
                 Context& context) {
  std::vector<std::size_t> rows(2 * draws, 1);
  std::fill_n(rows.begin(), draws, 0);
  const Frame data = take_rows(pair, rows);
  Frame outputs = mechanism.apply(data, context);
  if (mechanism.has(LEAKLAB_ABILITY_DECODE)) outputs = mechanism.decode(outputs, context);
  if (outputs.rows() != rows.size() || columns::invalid_column(outputs)) {
    throw std::runtime_error("the mechanism must give one row of finite values an input");
  }
  const Frame secret = sides(draws, draws);
  return judge({secret, data, outputs, {}, {}, mechanism}, pair_text(pair), test, context);
}

Finding try_samples(FrameView first, FrameView second, const Test& test, Context& context) {
  const Frame outputs = stacked(first, second, context);
  const Frame secret = sides(first.rows(), second.rows());
  return judge({secret, {}, outputs}, "the samples", test, context);
}

}  // namespace leaklab::audit
