// Small arithmetic that all methods share.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "columns/transform.hpp"
#include "linear/matrix.hpp"
#include "special/special.hpp"
#include "tally/means.hpp"

namespace leaklab::information {

using columns::standardised;
using linear::Matrix;
using linear::Spectrum;
using special::digamma;
using special::normal_quantile;
using tally::mean;

using Line = std::vector<double>;
using Rows = std::vector<std::size_t>;

// One number for each row. An estimate is their mean, and their spread gives its standard error.
using Terms = std::vector<double>;

constexpr double real(std::size_t count) { return static_cast<double>(count); }
constexpr double square(double x) { return x * x; }

inline double error_of_mean(std::span<const double> values) {
  return std::sqrt(tally::variance(values) / real(values.size()));
}

// Of two normals with this squared correlation.
inline double pair_information(double squared) { return -std::log1p(-squared) / 2; }

// The mean of the Gaussian formula on independent sides (from the Wishart law), which is also its
// bias at any correlation.
inline double gaussian_optimism(std::size_t a_size, std::size_t b_size, std::size_t rows) {
  double nats = 0;
  for (std::size_t k = 1; k <= b_size; ++k) {
    nats += (digamma(real(rows - k) / 2) - digamma(real(rows - a_size - k) / 2)) / 2;
  }
  return nats;
}

// The spread of a fitted information with this many parameters, when the truth is 0: 2n times it
// is chi-squared.
inline double null_spread(double parameters, std::size_t rows) {
  return std::sqrt(parameters / 2) / real(rows);
}

}  // namespace leaklab::information
