#include "neural/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "neural/encoding.hpp"

namespace leaklab::neural {
namespace {

using Folds = std::vector<HeldOutScore>;

constexpr double kNormalQuantile = 1.959964;
// Within this many nats of its ceiling, a bound has begun to flatten.
constexpr double kCeilingReach = 2;
constexpr std::size_t kAmpleRows = 500;
constexpr std::size_t kAmpleRowsPerInput = 100;

Features features_of(FrameView frame, const std::string& preprocess, const Context& context) {
  Frame prepared;
  for (auto& values : columns::prepare(frame, preprocess, context).numeric) {
    prepared.add("", std::move(values));
  }
  for (const ColumnView column : frame) {
    if (column.categorical()) prepared.borrow(column);
  }
  const Encoding encoding = Encoding::learn(prepared, false);
  for (const CategoryCoding& category : encoding.categories) {
    if (category.levels.size() <= kMostIndicators) continue;
    context.warn("column \"" + prepared[category.column].name() + "\" has " +
                 std::to_string(category.levels.size()) + " categories; all but the commonest " +
                 std::to_string(kMostIndicators - 1) + " count as one, which lowers the estimate");
  }
  return encoding.apply(prepared);
}

// A network starts with weights for inputs of about unit size.
void warn_of_scale(const Features& features, const Context& context) {
  const auto rows = static_cast<double>(features.rows());
  for (std::size_t unit = 0; unit < features.numbers; ++unit) {
    double mean = 0;
    double mean_square = 0;
    for (std::size_t i = unit; i < features.values.size(); i += features.numbers) {
      mean += features.values[i] / rows;
      mean_square += std::pow(features.values[i], 2) / rows;
    }
    if (mean_square < 400 && mean_square - mean * mean > 0.01 * std::max(1.0, mean * mean))
      continue;
    context.warn(R"(a column is far from unit scale, so the estimate may be far too low: use )"
                 R"(preprocess = "standard")");
    return;
  }
}

// How many pairs a true one is held against.
std::size_t contrast_of(const Training& training, std::size_t rows, const Folds& folds) {
  const bool infonce = training.objective.bound == Bound::infonce;
  return infonce ? folds.front().shifts + 1 : std::min(training.batch, rows / folds.size());
}

bool near_ceiling(double value, std::size_t contrast) {
  return value > std::max(std::log(static_cast<double>(contrast)) - kCeilingReach, 0.5);
}

// A critic never saw the rows that score it, so the low end bounds the truth as they grow many. But
// near the ceiling, mine and nwj rest on shuffled pairs too rare to show in their spread.
Evidence evidence_of(Bound bound, bool strained) {
  const bool bounds = bound == Bound::infonce || (bound != Bound::smile && !strained);
  return {bounds ? Evidence::Kind::lower_bound : Evidence::Kind::estimate, 0.95,
          Evidence::Basis::asymptotic, Evidence::Law::population};
}

void warn_of_ceiling(double value, const Training& training, std::size_t contrast,
                     const Context& context) {
  if (near_ceiling(value, contrast)) {
    context.warn(
        "the estimate is near its ceiling of ln " + std::to_string(contrast) +
        ", set by `batch` or the rows in a fold: the truth may be far higher, or infinite");
  }
  if (training.objective.bound == Bound::smile && value > training.objective.clip - kCeilingReach) {
    context.warn("the estimate is near `clip`, where clipping can bias it either way");
  }
}

void warn_of_training(const Folds& folds, std::size_t rows, std::size_t inputs,
                      const Context& context) {
  if (std::ranges::any_of(folds, [](const HeldOutScore& fold) { return !fold.converged; })) {
    context.warn(
        "the network has not converged, so the estimate may be too low: raise `epochs` or `rate`");
  }
  if (rows < std::max(kAmpleRows, kAmpleRowsPerInput * inputs)) {
    context.warn("too few rows (" + std::to_string(rows) + ") for a network with " +
                 std::to_string(inputs) + " inputs: expect the estimate to be too low");
  }
}

// Of the first fold: the folds stop at different epochs, so a mean over them would jump.
void report_curves(const std::vector<Check>& checks, const Context& context) {
  Curve validation{"validation", "epoch", "nats"};
  Curve training{"training", "epoch", "objective"};
  for (const Check& check : checks) {
    validation.x.push_back(check.epoch);
    validation.y.push_back(check.validation);
    training.y.push_back(check.training);
  }
  training.x = validation.x;
  context.curve(validation);
  context.curve(training);
}

}  // namespace

void VariationalEstimator::declare(Parameters& parameters) {
  parameters.add("layers", training_.layers, "Hidden layers of the critic").at_least(1).at_most(16);
  parameters.add("width", training_.width, "ReLU units in each hidden layer")
      .at_least(1)
      .at_most(4096);
  parameters.add("rate", training_.rate, "Adam's learning rate").positive().at_most(1);
  parameters.add("batch", training_.batch, "Rows in each training step").at_least(2);
  parameters.add("epochs", training_.epochs, "Most passes over the training rows").at_least(1);
  parameters.add("patience", training_.patience,
                 "Checks (one an epoch, or each 200 steps) without progress on the validation rows "
                 "before training stops; 0 trains for all the epochs");
  parameters.add("folds", folds_, "Parts of the rows; each is scored by a critic that never saw it")
      .at_least(2)
      .at_most(100);
  options_.declare(parameters);
  device_.declare(parameters);
}

Estimate VariationalEstimator::estimate(FrameView a, FrameView b, Context& context) const {
  if (!columns::check_inputs(a, b, {}, context)) return columns::no_information(options_);
  const std::size_t rows = a.rows();
  const std::size_t least_rows = 2 * std::max(kLeastTrainingRows, folds_);
  if (rows < least_rows) {
    throw Skipped("training and scoring a network needs at least " + std::to_string(least_rows) +
                  " rows; there are " + std::to_string(rows));
  }
  Features first = features_of(a, options_.preprocess, context);
  Features second = features_of(b, options_.preprocess, context);
  // An order that the data decides makes I(A;B) and I(B;A) the very same number.
  if (second < first) std::swap(first, second);
  if (options_.preprocess == "none") {
    warn_of_scale(first, context);
    warn_of_scale(second, context);
  }

  const Folds folds = cross_fit(training_, first, second, rows, folds_, context);
  const auto count = static_cast<double>(folds.size());
  double value = 0;
  double variance = 0;
  for (const HeldOutScore& fold : folds) {
    value += fold.score.value / count;
    variance += fold.score.variance / (count * count);
  }
  report_curves(folds.front().checks, context);
  warn_of_training(folds, rows, first.width + second.width, context);
  const std::size_t contrast = contrast_of(training_, rows, folds);
  warn_of_ceiling(value, training_, contrast, context);

  // Clipping makes SMILE no bound.
  const Side side = training_.objective.bound == Bound::smile ? Side::none : Side::lower;
  if (!options_.interval) return {.value = value, .side = side};
  const double reach = kNormalQuantile * std::sqrt(variance);
  const Evidence evidence = evidence_of(training_.objective.bound, near_ceiling(value, contrast));
  return {value, value - reach, value + reach, Interval::sampling, side, evidence};
}

}  // namespace leaklab::neural
