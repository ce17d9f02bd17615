// How far the release is from the data, as means over all cells: of (y - x)² and |y - x| in numeric
// columns, and of "the category changed" in categorical ones. Numbers count in their own units, so
// a column with a large spread outweighs the others. No interval can allow for large losses that
// are too rare to show in the rows.
#include <cmath>
#include <leaklab/plugin.hpp>
#include <unordered_map>

#include "special/special.hpp"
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

// The release's column for each of the data's, by name.
std::vector<ColumnView> released_forms(FrameView data, FrameView release) {
  std::unordered_map<std::string, ColumnView> by_name;
  for (const ColumnView column : release) by_name.emplace(column.name(), column);
  std::vector<ColumnView> forms;
  for (const ColumnView original : data) {
    const auto found = by_name.find(original.name());
    if (found == by_name.end()) {
      throw Skipped("the release has no column \"" + original.name() + "\" to compare");
    }
    if (found->second.categorical() != original.categorical()) {
      throw Skipped("\"" + original.name() + "\" has categories in one of data and release only");
    }
    forms.push_back(found->second);
  }
  return forms;
}

double skewness_of(std::span<const double> values, double mean, double spread) {
  if (spread == 0) return 0;
  double cubes = 0;
  for (const double value : values) cubes += std::pow((value - mean) / spread, 3);
  return cubes / static_cast<double>(values.size());
}

// Student's interval, whose upper end is too low for skewed losses. It gains the skewness term of
// the Edgeworth expansion (Johnson 1978) twice, since rows that read low hide their skewness too,
// and room for one more row like the worst.
Metric mean_loss(std::string name, std::span<const double> losses, double risk) {
  Metric metric{.name = std::move(name), .value = tally::mean(losses)};
  const double spread = std::sqrt(tally::variance(losses));
  if (losses.size() < 2 || !std::isfinite(spread)) return metric;
  const auto count = static_cast<double>(losses.size());
  const double error = spread / std::sqrt(count);
  const double t = std::abs(special::student_quantile(risk, count - 1));
  const double skew_term = std::max(0.0, skewness_of(losses, metric.value, spread)) *
                           (2 * t * t + 1) / 6 / std::sqrt(count);
  const double unseen = std::max(0.0, std::ranges::max(losses) - metric.value) / count;
  metric.low = std::max(0.0, metric.value - t * error);
  metric.high = metric.value + (t + 2 * skew_term) * error + unseen;
  metric.interval = Interval::sampling;
  return metric;
}

class Distortion {
 public:
  static constexpr auto name = "distortion";
  static constexpr auto summary = "Mean squared, mean absolute and Hamming distance from X to Y";

  void declare(Parameters& parameters) {
    parameters
        .add("confidence", confidence_,
             "How often an interval should hold the mean; 0.95 unless set")
        .at_least(0.5)
        .below(1);
  }

  void measure(const Cell& cell, Context& context) const {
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
    const std::vector<ColumnView> forms = released_forms(cell.data, cell.release);
    for (std::size_t i = 0; i < forms.size(); ++i) {
      const ColumnView original = cell.data[i];
      const ColumnView& released = forms[i];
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
      report(mean_loss("mean_squared", squared, risk()), context);
      report(mean_loss("mean_absolute", absolute, risk()), context);
    }
    if (categorical > 0) {
      for (double& count : changed) count /= categorical;
      report(tally::share_metric("hamming", changed, -special::normal_quantile(risk())), context);
    }
  }

 private:
  double confidence() const { return confidence_.value_or(0.95); }
  double risk() const { return (1 - confidence()) / 2; }  // of each end

  void report(Metric metric, const Context& context) const {
    if (std::isinf(metric.value)) context.warn(metric.name + " overflows: rescale the columns");
    metric.evidence = {Evidence::Kind::estimate, confidence(), Evidence::Basis::asymptotic};
    context.metric(metric);
  }

  std::optional<double> confidence_;
};

}  // namespace

LEAKLAB_MEASURE(Distortion)
