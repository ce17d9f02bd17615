#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "columns/transform.hpp"
#include "linear/matrix.hpp"
#include "special/special.hpp"
#include "tally/means.hpp"

namespace leaklab::automatic {

using columns::standardised;
using linear::Matrix;
using linear::Spectrum;
using special::digamma;
using special::normal_quantile;
using tally::mean;

constexpr double real(std::size_t count) { return static_cast<double>(count); }
constexpr double square(double x) { return x * x; }

inline double error_of_mean(std::span<const double> values) {
  return std::sqrt(tally::variance(values) / real(values.size()));
}

// The spread of a fitted information with this many parameters, when the truth is 0: 2n times it
// is chi-squared.
inline double null_spread(double parameters, std::size_t rows) {
  return std::sqrt(parameters / 2) / real(rows);
}

}  // namespace leaklab::automatic
