// The means of many classes, in the coordinates that tell them apart best: a linear discriminant.
#pragma once

#include <leaklab/context.hpp>

#include "information/problem.hpp"

namespace leaklab::information {

// What was learnt without one fold. The coordinates come in order of promise.
struct ClassFit {
  Line counts;    // of each class's training rows
  Matrix means;   // coordinates by classes
  Line within;    // each coordinate's variance about those means, on the training rows
  Matrix unseen;  // coordinates by the fold's own rows
};

// One for each fold. Throws Skipped if no class has two rows to learn a spread from.
std::vector<ClassFit> class_fits(const Matrix& lines, const Levels& classes, const Folds& folds,
                                 const Context& context);

}  // namespace leaklab::information
