// If two sides share z, they also share z² and z³. Columns that are bent functions of z show those
// as further canonical pairs, which hold nothing new and must not be counted again.
#pragma once

#include "information/numerics.hpp"

namespace leaklab::information {

struct NewPairs {
  Matrix a;
  Matrix b;
  Rows places{};   // among the pairs that were given
  Line novelty{};  // the share of each that those before it did not give

  [[nodiscard]] bool all_new(std::size_t given) const;
};

double rank_correlation(std::span<const double> left, std::span<const double> right);

// Takes from each pair, strongest first, what polynomials of those before it predict. That map is
// one-to-one. Pairs of which little is left are dropped, and the others standardised.
NewPairs without_harmonics(const Matrix& a, const Matrix& b);

// Polynomials miss the higher harmonics. These are the pairs that each add to the Gaussian copula
// of those before them, once that is checked against false pairs of rows.
Rows adding_pairs(const Matrix& a, const Matrix& b);

}  // namespace leaklab::information
