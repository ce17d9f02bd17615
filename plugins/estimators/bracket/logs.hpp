// Arithmetic on logarithms of probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace leaklab::bracket {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double log_of(std::size_t count) { return std::log(static_cast<double>(count)); }

// ln(e^a + e^b)
inline double log_add(double a, double b) {
  const double top = std::max(a, b);
  return std::isinf(top) ? top : top + std::log1p(std::exp(std::min(a, b) - top));
}

}  // namespace leaklab::bracket
