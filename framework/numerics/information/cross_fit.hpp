// Predictions from each fold's model, and what they say of a perfect model.
#pragma once

#include <functional>

#include "information/problem.hpp"
#include "learners/task.hpp"
#include "predictors/sparse_ridge.hpp"

namespace leaklab::information {

// For each row, what the model that did not see it predicts, and what one that did.
struct CrossFit {
  Matrix held_out;
  Matrix seen;
  std::optional<predictors::Steadiness> steadiness{};  // of a linear model
};

// `predict` gives a fold's predictions for all rows.
CrossFit cross_fit(const Folds& folds, const Context& context,
                   const std::function<Matrix(std::size_t)>& predict);
CrossFit cross_fit_linear(const Folds& folds, const Context& context,
                          const std::function<predictors::LinearFit(std::size_t)>& predict);

// Less their mean over the training rows. That mean falls as the fold's own rises, and would give
// the fold away.
Matrix centred(Matrix predicted, const Rows& training);

// Values, or lines, as the learners take them: of the two parts, and then of the `tested` rows.
Line in_order(std::span<const double> values, const Folds::Parts& parts, const Rows& tested);
learners::Inputs inputs_of(const Matrix& lines, const Folds::Parts& parts, const Rows& tested);

// Covariances of the errors in centred targets.
struct Errors {
  Matrix held_out;  // with the predictions at their best scale
  Matrix perfect;
  double credible = 1;  // the share of the gap between seen and unseen rows that is believed
};

// For a model whose prior is right, a perfect one's errors have the covariance of the seen errors
// with the held-out ones. A linear model's prior is often wrong, so it may gain no more than if its
// weights were rid of their noise (Spearman 1904).
Errors errors_of(const CrossFit& fit, const Matrix& targets);

// The mean of left rightᵀ over the rows, made symmetric.
Matrix shared_moments(const Matrix& left, const Matrix& right);

}  // namespace leaklab::information
