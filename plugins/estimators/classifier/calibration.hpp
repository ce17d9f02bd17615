// Turns least-squares predictions of a label into probabilities.
#pragma once

#include "information/cross_fit.hpp"

namespace leaklab::information {

// A point for each class, such that the rows' points have mean 0 and the identity as covariance.
struct Coding {
  explicit Coding(const Levels& label);

  const Levels& classes;
  Matrix points;   // coordinates by classes
  Matrix targets;  // coordinates by rows
};

// How one learner did.
struct Marks {
  Terms log_chances;  // of each row's class, when it was held out
  double lost = 0;    // how much more a learner with endless rows would get, on average
};

// Each fold's map from predictions to probabilities is fitted on the other folds.
Marks calibrated(const CrossFit& fit, const Coding& coding, const Folds& folds, Random& random);

}  // namespace leaklab::information
