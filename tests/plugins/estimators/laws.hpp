// Samples with known information, for the tests of the estimators.
#pragma once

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

inline double gaussian_information(double rho) { return -std::log(1 - rho * rho) / 2; }

inline const Settings without_interval{{"interval", false}};

}  // namespace leaklab::test
