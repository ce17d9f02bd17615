#include "information/cross_fit.hpp"

#include <algorithm>
#include <leaklab/parallel.hpp>

namespace leaklab::information {
namespace {

double mean_product(const Matrix& left, const Matrix& right) {
  return linear::dot(left.values(), right.values()) / real(left.columns());
}

Matrix misses_of(Matrix targets, const Matrix& predicted, double scale = 1) {
  targets.add(predicted, -scale);
  return targets;
}

}  // namespace

CrossFit cross_fit(const Folds& folds, const Context& context,
                   const std::function<Matrix(std::size_t)>& predict) {
  std::vector<Matrix> predicted(folds.count());
  parallel_for(folds.count(), context.threads(),
               [&](std::size_t fold) { predicted[fold] = predict(fold); });
  CrossFit fit{predicted.front(), predicted.front()};
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Matrix& before = predicted[(fold + folds.count() - 1) % folds.count()];
    for (std::size_t k = 0; k < before.rows(); ++k) {
      for (const std::size_t row : folds.held_out(fold)) {
        fit.held_out[k][row] = predicted[fold][k][row];
        fit.seen[k][row] = before[k][row];
      }
    }
  }
  return fit;
}

CrossFit cross_fit_linear(const Folds& folds, const Context& context,
                          const std::function<predictors::LinearFit(std::size_t)>& predict) {
  Line leverages(folds.count());
  Line chances(folds.count());
  CrossFit fit = cross_fit(folds, context, [&](std::size_t fold) {
    predictors::LinearFit own = predict(fold);
    leverages[fold] = own.steadiness.leverage;
    chances[fold] = own.steadiness.chance;
    return centred(std::move(own.predicted), folds.others(fold));
  });
  fit.steadiness = {mean(leverages), mean(chances)};
  return fit;
}

Matrix centred(Matrix predicted, const Rows& training) {
  for (std::size_t k = 0; k < predicted.rows(); ++k) {
    const double centre = mean(at(predicted[k], training));
    for (double& value : predicted[k]) value -= centre;
  }
  return predicted;
}

Line in_order(std::span<const double> values, const Folds::Parts& parts, const Rows& tested) {
  Line ordered;
  for (const Rows* rows : {&parts.training, &parts.validation, &tested}) {
    for (const std::size_t row : *rows) ordered.push_back(values[row]);
  }
  return ordered;
}

learners::Inputs inputs_of(const Matrix& lines, const Folds::Parts& parts, const Rows& tested) {
  learners::Inputs inputs{{parts.training.size(), parts.validation.size(), tested.size()}, {}};
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    inputs.columns.push_back({in_order(lines[k], parts, tested)});
  }
  return inputs;
}

Errors errors_of(const CrossFit& fit, const Matrix& targets) {
  const double shared = mean_product(fit.held_out, targets);
  const double spread = mean_product(fit.held_out, fit.held_out) + 1e-300;
  const double scale = std::max(shared / spread, 0.0);
  const Matrix unseen = misses_of(targets, fit.held_out);
  const Matrix seen = misses_of(targets, fit.seen);
  const Matrix scaled = misses_of(targets, fit.held_out, scale);
  Errors errors{shared_moments(scaled, scaled), shared_moments(seen, unseen)};
  const double gain = mean_product(scaled, scaled) - mean_product(seen, unseen);
  if (!fit.steadiness || gain <= 0) return errors;

  const double error = mean_product(unseen, unseen);
  const double noise = std::min(fit.steadiness->chance * error, 0.8 * spread);
  // Choosing the ridges flatters the seen rows too, beyond their leverage.
  const double chosen = error * (1 - fit.steadiness->leverage) - mean_product(seen, unseen);
  errors.credible =
      std::min((scale * shared * noise / (spread - noise) + std::max(chosen, 0.0)) / gain, 1.0);
  errors.perfect.scale(errors.credible);
  errors.perfect.add(errors.held_out, 1 - errors.credible);
  return errors;
}

Matrix shared_moments(const Matrix& left, const Matrix& right) {
  Matrix moments = row_products(left, right);
  moments.add(transpose(moments));
  moments.scale(0.5 / real(left.columns()));
  return moments;
}

}  // namespace leaklab::information
