// How far the classes' means are to be believed, as unseen rows show it.
#pragma once

#include "class_fit.hpp"

namespace leaklab::information {

// A Gaussian law for each class, with independent coordinates.
struct ClassLaws {
  Matrix centres;  // coordinates by classes
  Line variances;
};

struct Pulled {
  ClassLaws laws;  // of a fold's rows
  Line doubts;     // the variance of the true means about those centres
};

// Draws each mean of a fold's fit towards the middle, as if its class had some more rows there.
// Their number is that which suited the same coordinates in the other folds.
std::vector<Pulled> pulled(const std::vector<ClassFit>& fits, std::size_t lines,
                           const Levels& classes, const Folds& folds);

}  // namespace leaklab::information
