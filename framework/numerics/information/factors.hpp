// The few coordinates that many columns share, by factor analysis. No other side is looked at, so
// all rows may be used.
#pragma once

#include <leaklab/random.hpp>

#include "information/numerics.hpp"

namespace leaklab::information {

// The largest `count` principal components of centred lines, less those without variance. They
// are exact if they are a third of all, and otherwise found by subspace iteration (Halko,
// Martinsson and Tropp 2011), in a time that is linear in the lines.
Spectrum leading_components(const Matrix& lines, std::size_t count, Random& random);

// The first `count` components on each row, with unit variance.
Matrix component_scores(const Matrix& lines, const Spectrum& components, std::size_t count);

struct Factors {
  Matrix weighted;  // the lines, each divided by the spread of what is its own
  Matrix scores;    // of the components of those that stand clear of noise
};

// `lines` are standardised.
Factors factors_of(Matrix lines, Random& random);

// What `scores`, which are orthonormal, leave of each line.
Matrix unexplained(Matrix lines, const Matrix& scores);

// ln of the length of each row, standardised: a scale that all its columns share.
Line log_radii(const Matrix& lines);

}  // namespace leaklab::information
