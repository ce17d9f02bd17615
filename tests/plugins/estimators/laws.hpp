// Samples with known information, for the tests of the estimators.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {

using Numbers = std::vector<double>;

template <class Draw>
Numbers drawn(std::size_t rows, Draw draw) {
  Numbers values(rows);
  std::ranges::generate(values, draw);
  return values;
}

template <class Map>
Numbers mapped(Numbers values, Map map) {
  std::ranges::transform(values, values.begin(), map);
  return values;
}

inline Numbers normals(std::size_t rows, Random& random) {
  return drawn(rows, [&] { return random.normal(); });
}

inline Numbers codes(std::size_t rows, std::uint64_t levels, Random& random) {
  return drawn(rows, [&] { return static_cast<double>(random.below(levels)); });
}

inline Numbers rounded(const Numbers& values, double steps_per_unit) {
  return mapped(values, [&](double x) { return std::round(x * steps_per_unit); });
}

// Standard normals with correlation `rho` to the standard normals given.
inline Numbers partner(const Numbers& values, double rho, Random& random) {
  return mapped(values,
                [&](double x) { return rho * x + std::sqrt(1 - rho * rho) * random.normal(); });
}

inline Numbers plus(Numbers left, const Numbers& right, double weight = 1) {
  for (std::size_t row = 0; row < left.size(); ++row) left[row] += weight * right[row];
  return left;
}

using ColumnSet = std::vector<Numbers>;

inline double rho_of(double nats) { return std::sqrt(-std::expm1(-2 * nats)); }

// Sides of normal columns, of which the first `linked` pairs share `nats` equally.
inline std::pair<ColumnSet, ColumnSet> normal_pairs(std::size_t rows, std::size_t columns,
                                                    std::size_t linked, double nats,
                                                    Random& random) {
  std::pair<ColumnSet, ColumnSet> sides;
  for (std::size_t k = 0; k < columns; ++k) {
    const double rho = k < linked ? rho_of(nats / static_cast<double>(linked)) : 0;
    sides.first.push_back(normals(rows, random));
    sides.second.push_back(partner(sides.first.back(), rho, random));
  }
  return sides;
}

// `count` random sums of the columns, each of about unit variance.
inline ColumnSet mixed(const ColumnSet& side, std::size_t count, Random& random) {
  ColumnSet sums(count, Numbers(side.front().size()));
  const double scale = 1 / std::sqrt(static_cast<double>(side.size()));
  for (Numbers& sum : sums) {
    for (const Numbers& column : side) sum = plus(std::move(sum), column, scale * random.normal());
  }
  return sums;
}

// The accuracy that the manual states: 10% or 0.03 nats, whichever is wider.
inline void expect_solved(const Estimate& found, double truth) {
  EXPECT_NEAR(found.value, truth, std::max(0.1 * truth, 0.03));
  EXPECT_LE(found.low, found.value);
  EXPECT_GE(found.high, found.value);
}

inline double gaussian_information(double rho) { return -std::log(1 - rho * rho) / 2; }

inline const Settings without_interval{{"interval", false}};

}  // namespace leaklab::test
