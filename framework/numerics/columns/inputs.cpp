#include "columns/inputs.hpp"

#include <algorithm>
#include <utility>

#include "columns/duplicates.hpp"
#include "columns/groups.hpp"
#include "columns/transform.hpp"

namespace leaklab::columns {
namespace {

// Whether one row holds a tenth of the variance, in a column so long that chance cannot do that.
bool is_dominated_by_a_row(const std::vector<double>& standard) {
  constexpr std::size_t least_rows = 500;
  const double limit = static_cast<double>(standard.size()) / 10;
  return standard.size() >= least_rows &&
         std::ranges::any_of(standard, [&](double value) { return value * value > limit; });
}

std::vector<double> preprocessed(const ColumnView& column, const std::string& preprocess,
                                 const Context& context) {
  const Values values = column.values();
  if (preprocess == "none") return {values.begin(), values.end()};
  if (preprocess == "rank") return normal_scores(values);
  std::vector<double> standard = standardised(values);
  if (is_dominated_by_a_row(standard)) {
    context.warn("column \"" + column.name() +
                 R"(" has outliers that set its scale; preprocess = "rank" is immune to them)");
  }
  return standard;
}

// Adds the columns that vary to `varying`, and tells whether there were any.
bool collect_varying(FrameView frame, Views& varying, const Context& context) {
  const std::size_t before = varying.size();
  for (const ColumnView column : frame) {
    if (is_constant(column.values())) {
      context.warn("column \"" + column.name() + "\" is constant, so it carries no information");
    } else {
      varying.push_back(column.values());
    }
  }
  return varying.size() > before;
}

}  // namespace

void Options::declare(Parameters& parameters) {
  parameters
      .add("preprocess", preprocess,
           "Map of each numeric column: to mean 0 and variance 1, to normal scores, or none")
      .one_of({"standard", "rank", "none"});
  parameters.add("interval", interval, "Whether to give a 95% sampling interval");
}

Variable prepare(FrameView frame, const std::string& preprocess, const Context& context) {
  Variable variable;
  for (const ColumnView column : frame) {
    if (is_constant(column.values())) continue;
    if (column.categorical()) {
      variable.codes.push_back(column.values());
    } else {
      variable.numeric.push_back(preprocessed(column, preprocess, context));
    }
  }
  return variable;
}

Table with_indicators(Variable variable) {
  Table table = std::move(variable.numeric);
  for (const Values codes : variable.codes) {
    for (auto& indicator : indicators(codes)) table.push_back(std::move(indicator));
  }
  return table;
}

std::size_t width_with_indicators(const Variable& variable) {
  std::size_t width = variable.numeric.size();
  for (const Values codes : variable.codes) width += groups_of_codes(codes).count;
  return width;
}

bool check_inputs(FrameView a, FrameView b, FrameView given, const Context& context) {
  if (a.rows() < 2) {
    throw Skipped("an estimate needs at least 2 rows; there are " + std::to_string(a.rows()));
  }
  Views varying;
  const bool a_varies = collect_varying(a, varying, context);
  const bool b_varies = collect_varying(b, varying, context);
  if (!a_varies || !b_varies) return false;
  collect_varying(given, varying, context);
  if (has_copied_rows(varying)) {
    context.warn(
        "many rows are exact duplicates of others, which makes the estimate too high and its "
        "interval too narrow; remove them unless they are separate observations");
  }
  return true;
}

Estimate no_information(const Options& options) {
  return options.interval ? Estimate{0, 0, 0, Interval::sampling} : Estimate{0};
}

}  // namespace leaklab::columns
