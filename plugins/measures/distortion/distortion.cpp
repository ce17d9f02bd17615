// How far the release is from the data, as means over all cells: of (y - x)² and |y - x| in numeric
// columns, and of "the category changed" in categorical ones. Numbers count in their own units, so
// a column with a large spread outweighs the others.
#include <cmath>
#include <leaklab/plugin.hpp>
#include <unordered_map>

#include "tally/means.hpp"

namespace {

using namespace leaklab;

// Whether each row has the same category in both columns. Codes may differ, so labels decide.
std::vector<bool> same_labels(const ColumnView& first, const ColumnView& second) {
  std::unordered_map<std::string, std::size_t> code_in_first;
  for (std::size_t code = 0; code < first.level_count(); ++code) {
    code_in_first.emplace(first.level(code), code);
  }
  std::vector<std::size_t> translated(second.level_count(), first.level_count());
  for (std::size_t code = 0; code < second.level_count(); ++code) {
    const auto found = code_in_first.find(second.level(code));
    if (found != code_in_first.end()) translated[code] = found->second;
  }
  std::vector<bool> same(first.values().size());
  for (std::size_t row = 0; row < same.size(); ++row) {
    same[row] = first.code(row) == translated[second.code(row)];
  }
  return same;
}

ColumnView released_form(const ColumnView& original, FrameView release) {
  const auto found = release.find(original.name());
  if (!found) throw Skipped("the release has no column \"" + original.name() + "\" to compare");
  if (release[*found].categorical() != original.categorical()) {
    throw Skipped("\"" + original.name() + "\" has categories in one of data and release only");
  }
  return release[*found];
}

void report_error(const std::string& name, const std::vector<double>& errors,
                  const Context& context) {
  Metric metric = tally::mean_metric(name, errors);
  if (metric.low < 0) metric.low = 0;
  if (std::isinf(metric.value)) context.warn(name + " overflows: rescale the columns");
  context.metric(metric);
}

class Distortion {
 public:
  static constexpr auto name = "distortion";
  static constexpr auto summary = "Mean squared, mean absolute and Hamming distance from X to Y";

  static void measure(const Cell& cell, Context& context) {
    const std::size_t rows = cell.data.rows();
    if (rows == 0) throw Skipped("there are no rows");
    if (cell.release.columns() != cell.data.columns()) {
      throw Skipped("the release has other columns than the data");
    }
    double categorical = 0;
    for (const ColumnView column : cell.data) categorical += column.categorical() ? 1 : 0;
    const double numeric = static_cast<double>(cell.data.columns()) - categorical;

    std::vector<double> squared(rows);
    std::vector<double> absolute(rows);
    std::vector<double> changed(rows);
    for (const ColumnView original : cell.data) {
      const ColumnView released = released_form(original, cell.release);
      if (original.categorical()) {
        const std::vector<bool> same = same_labels(original, released);
        for (std::size_t row = 0; row < rows; ++row) changed[row] += same[row] ? 0 : 1;
        continue;
      }
      for (std::size_t row = 0; row < rows; ++row) {
        const double error = released[row] - original[row];
        squared[row] += error * error / numeric;
        absolute[row] += std::abs(error) / numeric;
      }
    }
    if (numeric > 0) {
      report_error("mean_squared", squared, context);
      report_error("mean_absolute", absolute, context);
    }
    if (categorical > 0) {
      for (double& count : changed) count /= categorical;
      context.metric(tally::share_metric("hamming", changed));
    }
  }
};

}  // namespace

LEAKLAB_MEASURE(Distortion)
