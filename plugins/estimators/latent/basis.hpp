// Orthonormal coordinates of each side, those likeliest to carry a dependence first.
#pragma once

#include <leaklab/context.hpp>

#include "information/problem.hpp"

namespace leaklab::information {

struct Basis {
  // The common factors, the columns that are linked to the other side by themselves, and then
  // principal components.
  Matrix lines;
  std::size_t factors = 0;
  Columns linked{};
  std::size_t leading = 0;  // how many lines the first two kinds make
  std::size_t rank = 0;     // of the whole side, as far as it is known
  Line radii{};             // the length of each row, in its factors and what they leave
};

// Of the two forms, that whose largest components hold more: the one in which the side is linear.
Matrix straightest_lines(const Columns& side, Random& random);

std::pair<Basis, Basis> bases_of(const Problem& problem, Context& context);

// The mean product of two lines, in standard errors. Unlike their correlation, it is not misled by
// heavy tails or by blocks of rows.
double agreement(std::span<const double> left, std::span<const double> right, const Blocks& blocks);

}  // namespace leaklab::information
