#pragma once

#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

#include "columns/transform.hpp"
#include "special/special.hpp"

namespace leaklab::automatic {

using columns::standardised;
using special::digamma;
using special::normal_quantile;

constexpr double real(std::size_t count) { return static_cast<double>(count); }
constexpr double square(double x) { return x * x; }

inline double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / real(values.size());
}

inline double error_of_mean(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += square(value - centre);
  return std::sqrt(squares / real(values.size()) / real(values.size() - 1));
}

// The spread of a fitted information with this many parameters, when the truth is 0: 2n times it
// is chi-squared.
inline double null_spread(double parameters, std::size_t rows) {
  return std::sqrt(parameters / 2) / real(rows);
}

}  // namespace leaklab::automatic
