// Linear regression whose prior is fitted to the rows (empirical Bayes), so that it suits both a
// few strong features among many and many weak ones. Each feature has its own ridge, which is set
// from the evidence for it with all others accounted for, as in expectation propagation (Minka
// 2001).
#pragma once

#include <leaklab/context.hpp>

#include "linear/matrix.hpp"

namespace leaklab::predictors {

using linear::Matrix;

struct Features {
  Matrix lines;                      // standardised
  std::vector<std::size_t> kinds{};  // of each line; those of one kind share a prior

  void add(std::span<const double> line, std::size_t kind) {
    lines.append(line);
    kinds.push_back(kind);
  }
};

struct Steadiness {
  double leverage = 0;  // the mean share of a training row's own target in its prediction
  double chance = 0;    // the share of the squared error on new rows that comes from noisy weights
};

struct LinearFit {
  Matrix predicted;
  Steadiness steadiness;
};

// Predicts the targets, of about unit variance, on all rows from those in `training`.
LinearFit sparse_ridge(const Features& features, const Matrix& targets,
                       std::span<const std::size_t> training, const Context& context);

}  // namespace leaklab::predictors
