#include "residuals.hpp"

#include <algorithm>

#include "columns/gaps.hpp"
#include "information/cross_fit.hpp"
#include "information/factors.hpp"
#include "information/lines.hpp"
#include "learners/boosting.hpp"
#include "predictors/kernel_ridge.hpp"
#include "tally/blocks.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostColumns = 16;
constexpr std::size_t kMostBentLines = 20;
constexpr std::size_t kLeastBentRows = 100;
constexpr double kMostLeft = 0.9;   // of a column's variance, for a fit to be worth taking
constexpr double kSettled = 1e-10;  // of it, which is rounding error

double mean_square(std::span<const double> line) {
  return linear::dot(line, line) / real(line.size());
}

// What a straight fit on all rows leaves of a column, in one form.
struct Straight {
  Matrix inputs;
  Matrix target;
  Matrix left;
  double gain;  // in likelihood, over the column's own law
};

Straight straight_fit(const Variable& column, const Columns& given, Form form, Random& random) {
  const Matrix inputs = lines_of(given, form);
  const Spectrum components = leading_components(inputs, inputs.rows(), random);
  const Matrix target = lines_of({&column}, form);
  const Matrix left =
      unexplained(target, component_scores(inputs, components, components.values.size()));
  const double spikes = form == Form::values && column.measured()
                            ? mean(normal_surprises(column.scores)) - mean(surprises(column.values))
                            : 0;
  return {inputs, target, left, -std::log(mean_square(left[0]) + 1e-300) / 2 - spikes};
}

Matrix by_trees(const Matrix& inputs, const Matrix& target, const Folds::Parts& parts,
                const Context& context) {
  const Rows all = columns::every_place(target.columns());
  Recorder ignored;
  const learners::Guesses guesses =
      boosted_guesses(learners::Bins(inputs_of(inputs, parts, all)),
                      {in_order(target[0], parts, all)}, context.part(ignored, Random(0)));
  Matrix means(1, all.size());
  std::ranges::transform(std::span(guesses).subspan(parts.validation.size()), means[0].begin(),
                         &learners::Guess::value);
  return means;
}

// What a Gaussian process, boosted trees or a blend of the two leave; none unless that is clearly
// less than the straight fit does.
std::optional<CrossFit> bent_misses(const Straight& straight, const Folds& folds,
                                    const Context& context) {
  if (straight.inputs.rows() > kMostBentLines || folds.rows() < kLeastBentRows) return {};
  const auto misses = [&](const Matrix& target, const auto& learn) {
    return cross_fit(folds, context, [&](std::size_t fold) {
      Matrix rest = target;
      rest.add(learn(fold), -1);
      return rest;
    });
  };
  CrossFit fit = misses(straight.left, [&](std::size_t fold) {
    return predictors::kernel_ridge(straight.inputs, straight.left, folds.others(fold), context);
  });
  CrossFit change = misses(straight.target, [&](std::size_t fold) {
    return by_trees(straight.inputs, straight.target, folds.parts(fold, 6), context);
  });
  change.held_out.add(fit.held_out, -1);
  change.seen.add(fit.seen, -1);
  const double share =
      std::clamp(-linear::dot(fit.held_out[0], change.held_out[0]) /
                     (linear::dot(change.held_out[0], change.held_out[0]) + 1e-300),
                 0.0, 1.0);
  fit.held_out.add(change.held_out, share);
  fit.seen.add(change.seen, share);
  Line gains(folds.rows());
  std::ranges::transform(
      straight.left[0], fit.held_out[0], gains.begin(),
      [](double before, double after) { return square(before) - square(after); });
  if (mean(gains) <= 2 * tally::mean_error(gains, folds.blocks()).error) return {};
  return fit;
}

struct Side {
  std::vector<Variable> columns;
  double error = 0;  // the largest share of a residual's variance that is its fit's error
  bool changed = false;
};

Side side_of(const Columns& side, const Columns& given, bool seen, const Folds& folds,
             const Context& context) {
  Side found;
  Random random(0);
  for (const Variable* column : side) {
    Straight straight = straight_fit(*column, given, Form::values, random);
    // Ranks are a little noisy, and in them a sum of columns is bent.
    if (Straight ranked = straight_fit(*column, given, Form::scores, random);
        ranked.gain > straight.gain + 0.02) {
      straight = std::move(ranked);
    }
    Matrix left = straight.left;
    if (mean_square(left[0]) < kSettled) {
      found.changed = true;
      continue;
    }
    if (const std::optional<CrossFit> bent = bent_misses(straight, folds, context)) {
      left = seen ? bent->seen : bent->held_out;
      found.error = std::max(found.error,
                             (1 - mean_square(bent->seen[0]) / mean_square(bent->held_out[0])) / 2);
    }
    const bool worth = mean_square(left[0]) < kMostLeft;
    found.columns.push_back(worth ? Variable(column->name, left[0], false) : *column);
    found.changed = found.changed || worth;
  }
  return found;
}

}  // namespace

std::optional<Residuals> residuals_of(const Problem& problem, const Columns& given,
                                      const Context& context) {
  // Ties are plain to see, until something is taken from them.
  const auto is_tied = [](const Variable* column) {
    return column->categorical || 10 * column->largest_tie > column->rows();
  };
  const std::size_t lines = owners_of(given).size();
  if (problem.columns() > kMostColumns || lines == 0 || 10 * lines > problem.rows() ||
      std::ranges::any_of(problem.both(), is_tied)) {
    return std::nullopt;
  }
  // Errors on unseen rows are too alike, and on seen rows too little, so each side takes one kind.
  // Blocks that were seen are known by heart.
  Side a = side_of(problem.a, given, false, *problem.folds, context);
  Side b = side_of(problem.b, given, problem.blocks().empty(), *problem.folds, context);
  if (!a.changed && !b.changed) return std::nullopt;
  return Residuals{std::move(a.columns), std::move(b.columns), std::sqrt(a.error * b.error),
                   std::max(a.error, b.error)};
}

}  // namespace leaklab::information
