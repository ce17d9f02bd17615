// Information between a label L and any columns X, from how well X predicts L on unseen rows:
//
//   I = mean[ln q(l | x) − ln q(l)],  and given C,  mean[ln q(l | x, c) − ln q(l | c)]
//
// Any q makes the first a lower bound on average (Barber and Agakov 2003). Here q mixes logistic
// regression, boosted trees, nearest neighbours and the label's shares. Each row is scored by
// learners that neither saw it nor were tuned on it.
//
// A number stands in for a label by its bins.
//
// It reads low by what the learners miss, which grows with the columns for each row. Given columns
// make it a difference of two such bounds, which may err either way.
#include <leaklab/plugin.hpp>

#include <cmath>
#include <numbers>

#include "columns/inputs.hpp"
#include "columns/transform.hpp"
#include "learners/boosting.hpp"
#include "learners/linear.hpp"
#include "learners/nearest.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::classifier {
namespace {

using learners::Guesses;
using learners::Variable;
using Rows = std::vector<std::size_t>;

constexpr std::size_t fewest_rows = 40;
constexpr std::size_t most_classes = 64;

// Whole numbers and categories with few values, taken together.
std::optional<columns::Groups> classes_of(FrameView side) {
  columns::Groups classes = tally::distinct_rows(side);
  if (classes.count > most_classes || 4 * classes.count > side.rows()) return std::nullopt;
  return classes;
}

// Bins of about equal mass, which keep equal values together.
columns::Groups bins_of(const ColumnView& column, std::size_t bins) {
  std::vector<double> codes = columns::normal_scores(column.values());
  for (double& code : codes)
    code = std::floor(std::erfc(-code / std::numbers::sqrt2) / 2 * static_cast<double>(bins));
  return columns::groups_of_codes(codes);
}

// Gives the classes of `b`, after it has swapped the sides if `a` makes the better label.
columns::Groups choose_label(FrameView& a, FrameView& b, const Context& context) {
  std::optional<columns::Groups> classes = classes_of(b);
  if (auto of_a = classes_of(a); of_a && (!classes || of_a->count < classes->count)) {
    std::swap(a, b);
    return *of_a;
  }
  if (classes) return *classes;
  const auto is_number = [](FrameView side) {
    return side.columns() == 1 && !side[0].categorical();
  };
  if (!is_number(b)) std::swap(a, b);
  if (!is_number(b)) {
    throw Skipped("classifier needs a side that is one number, or a label: at most " +
                  std::to_string(most_classes) + " different rows, with four rows for each");
  }
  const auto bins =
      std::min<std::size_t>(std::lround(std::cbrt(static_cast<double>(b.rows()))), 16);
  context.note("neither side is a label, so \"" + b[0].name() + "\" was cut into " +
               std::to_string(bins) + " bins, which caps the estimate");
  return bins_of(b[0], bins);
}

Variable label_at(const columns::Groups& classes, const Rows& rows) {
  Variable label{std::vector<double>(rows.size()), classes.count};
  std::ranges::transform(rows, label.values.begin(),
                         [&](std::size_t row) { return classes.of_row[row]; });
  return label;
}

// The weights of a mixture, by expectation-maximisation with one made-up row for each learner.
std::vector<double> mixture_of(const std::vector<Guesses>& learners, std::size_t validation) {
  constexpr int rounds = 50;
  const auto count = static_cast<double>(learners.size());
  std::vector<double> weights(learners.size(), 1 / count);
  std::vector<double> shares(learners.size());
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> earned(learners.size(), 1 / count);
    for (std::size_t row = 0; row < validation; ++row) {
      for (std::size_t i = 0; i < shares.size(); ++i)
        shares[i] = weights[i] * std::exp(-learners[i][row].loss);
      const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
      for (std::size_t i = 0; i < shares.size(); ++i) earned[i] += shares[i] / total;
    }
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = earned[i] / static_cast<double>(validation + 1);
  }
  return weights;
}

class Classifier {
 public:
  static constexpr auto name = "classifier";
  static constexpr auto summary = "A label against many columns, by the log loss on unseen rows";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) {
    parameters.add("folds", folds_, "Parts of the rows, each scored by learners of the others")
        .at_least(2)
        .at_most(20);
    parameters.add("max_rows", max_rows_, "Use a random sample of at most this many rows")
        .at_least(fewest_rows);
    options_.declare(parameters);
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return estimate_given(a, b, {}, context);
  }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    if (!columns::check_inputs(a, b, given, context)) return columns::no_information(options_);
    if (a.rows() < fewest_rows) {
      throw Skipped("classifier needs at least " + std::to_string(fewest_rows) +
                    " rows; there are " + std::to_string(a.rows()));
    }
    const columns::Groups classes = choose_label(a, b, context);
    Rows order = context.random().permutation(a.rows());
    if (order.size() > max_rows_) {
      order.resize(max_rows_);
      context.note("used a sample of " + std::to_string(max_rows_) + " rows (max_rows)");
    }
    std::vector<double> gains = losses(given, classes, order, context);
    const std::vector<double> with = losses(side_by_side(a, given), classes, order, context);
    for (std::size_t row = 0; row < gains.size(); ++row) gains[row] -= with[row];
    const Metric mean = tally::mean_metric("", gains, "nats");
    const Side side = given.columns() == 0 ? Side::lower : Side::none;
    if (!options_.interval) return {.value = mean.value, .side = side};
    return {mean.value, mean.low, mean.high, Interval::sampling, side};
  }

 private:
  std::vector<Variable> variables_of(FrameView frame, const Rows& rows,
                                     const Context& context) const {
    const Frame taken = take_rows(frame, rows);
    columns::Variable prepared = columns::prepare(taken, options_.preprocess, context);
    std::vector<Variable> variables;
    for (std::vector<double>& values : prepared.numeric)
      variables.push_back({columns::standardised(values)});
    for (const columns::Values codes : prepared.codes) {
      const columns::Groups groups = columns::groups_of_codes(codes);
      variables.push_back({{groups.of_row.begin(), groups.of_row.end()}, groups.count});
    }
    return variables;
  }

  // The log loss of each row in `order`.
  std::vector<double> losses(FrameView frame, const columns::Groups& classes, const Rows& order,
                             Context& context) const {
    const std::vector<Variable> variables = variables_of(frame, order, context);
    const Variable label = label_at(classes, order);
    std::vector<double> all(order.size());
    parallel_for(folds_, context.threads(), [&](std::size_t fold) {
      const std::size_t first = fold * all.size() / folds_;
      const std::size_t end = (fold + 1) * all.size() / folds_;
      // Turned, so that the fold's rows come last.
      const auto turned = [&](Variable variable) {
        std::ranges::rotate(variable.values,
                            variable.values.begin() + static_cast<std::ptrdiff_t>(end));
        return variable;
      };
      const std::size_t others = all.size() - (end - first);
      learners::Inputs inputs{{others - (others / 6), others / 6, end - first}, {}};
      std::ranges::transform(variables, std::back_inserter(inputs.columns), turned);
      Recorder ignored;
      score(inputs, turned(label), std::span(all).subspan(first, end - first),
            context.part(ignored, Random(fold)));
    });
    return all;
  }

  static void score(const learners::Inputs& inputs, const Variable& label, std::span<double> losses,
                    const Context& context) {
    const learners::Split& split = inputs.split;
    const std::vector<double> prior = learners::prior_of(label, split);
    std::vector<Guesses> learnt(1);
    for (std::size_t row = split.training; row < split.rows(); ++row)
      learnt[0].push_back({.loss = -std::log(prior[label.code(row)])});
    if (!inputs.columns.empty()) {
      learnt.push_back(learners::tuned_linear_guesses(inputs, label, context));
      learnt.push_back(learners::Nearest(inputs, context).guesses(label));
      // With more columns than rows, trees cost most and find least.
      if (inputs.columns.size() < split.training)
        learnt.push_back(learners::boosted_guesses(learners::Bins(inputs), label, context));
    }
    const std::vector<double> weights = mixture_of(learnt, split.validation);
    for (std::size_t row = 0; row < losses.size(); ++row) {
      double chance = 0;
      for (std::size_t i = 0; i < learnt.size(); ++i)
        chance += weights[i] * std::exp(-learnt[i][split.validation + row].loss);
      losses[row] = -std::log(chance);
    }
  }

  std::size_t folds_ = 5;
  std::size_t max_rows_ = 100'000;
  columns::Options options_;
};

}  // namespace
}  // namespace leaklab::classifier

LEAKLAB_ESTIMATOR(leaklab::classifier::Classifier)
