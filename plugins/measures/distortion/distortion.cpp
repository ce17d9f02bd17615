// How far the release is from the data, as means over all cells: of (y - x)² and |y - x| in numeric
// columns, and of "the category changed" in categorical ones. Numbers count in their own units, so
// a column with a large spread outweighs the others. No interval can allow for large losses that
// are too rare to show in the rows. A gap in the data has no loss, and counts for nothing.
#include <cmath>
#include <leaklab/plugin.hpp>
#include <unordered_map>

#include "columns/gaps.hpp"
#include "special/special.hpp"
#include "tally/blocks.hpp"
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

// For each row that has a known cell of the kind, a mean over columns.
struct Losses {
  std::vector<double> squared;
  std::vector<double> absolute;
  std::vector<double> changed;
  std::vector<std::size_t> rows_with_numbers{};
  std::vector<std::size_t> rows_with_categories{};
};

// A numeric column's known cells are weighed so that it counts as much as one with no gaps.
Losses losses_of(FrameView data, const std::vector<ColumnView>& forms) {
  const std::size_t rows = data.rows();
  Losses sums{std::vector<double>(rows), std::vector<double>(rows), std::vector<double>(rows)};
  std::vector<double> weights(rows);
  std::vector<double> categories(rows);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const ColumnView original = data[i];
    const auto known = columns::rows_unless(columns::marked_rows(data, original.name()));
    if (original.categorical()) {
      const std::vector<bool> same = same_labels(original, forms[i]);
      for (const std::size_t row : known) {
        sums.changed[row] += same[row] ? 0 : 1;
        ++categories[row];
      }
      continue;
    }
    const double weight = static_cast<double>(rows) / static_cast<double>(known.size());
    for (const std::size_t row : known) {
      const double error = forms[i][row] - original[row];
      sums.squared[row] += weight * error * error;
      sums.absolute[row] += weight * std::abs(error);
      weights[row] += weight;
    }
  }
  const auto numbered =
      static_cast<double>(rows - static_cast<std::size_t>(std::ranges::count(weights, 0.0)));
  const double mean_weight = std::accumulate(weights.begin(), weights.end(), 0.0) / numbered;
  Losses losses;
  for (std::size_t row = 0; row < rows; ++row) {
    if (categories[row] > 0) {
      losses.changed.push_back(sums.changed[row] / categories[row]);
      losses.rows_with_categories.push_back(row);
    }
    if (weights[row] == 0) continue;
    losses.rows_with_numbers.push_back(row);
    losses.squared.push_back(sums.squared[row] / mean_weight);
    losses.absolute.push_back(sums.absolute[row] / mean_weight);
  }
  return losses;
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
Metric mean_loss(std::string name, std::span<const double> losses, double risk,
                 const Blocks& blocks) {
  Metric metric{.name = std::move(name), .value = tally::mean(losses)};
  const double spread = std::sqrt(tally::variance(losses));
  if (losses.size() < 2 || !std::isfinite(spread)) return metric;
  const auto count = static_cast<double>(losses.size());
  const auto [error, degrees] = tally::mean_error(losses, blocks);
  if (degrees <= 0) return metric;
  const double t = std::abs(special::student_quantile(risk, std::max(degrees, 1.0)));
  const double skew_term = std::max(0.0, skewness_of(losses, metric.value, spread)) *
                           (2 * t * t + 1) / 6 / std::sqrt(degrees + 1);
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
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    parameters
        .add("confidence", confidence_,
             "How often an interval should hold the mean; 0.95 unless set")
        .at_least(0.5)
        .below(1);
  }

  void measure(const Cell& cell, Context& context) const {
    if (cell.data.rows() == 0) throw Skipped("there are no rows");
    const Frame data = columns::without_marks(cell.data);
    if (columns::without_marks(cell.release).columns() != data.columns()) {
      throw Skipped("the release has other columns than the data");
    }
    const Losses losses = losses_of(cell.data, released_forms(data, cell.release));
    if (!losses.squared.empty()) {
      const Blocks blocks = context.blocks().of_rows(losses.rows_with_numbers);
      report(mean_loss("mean_squared", losses.squared, risk(), blocks), context);
      report(mean_loss("mean_absolute", losses.absolute, risk(), blocks), context);
    }
    if (!losses.changed.empty()) {
      report(tally::share_metric("hamming", losses.changed, -special::normal_quantile(risk()),
                                 context.blocks().of_rows(losses.rows_with_categories)),
             context);
    }
    if (data.columns() < cell.data.columns()) context.note("each column counts by its known cells");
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
