#include "special/score_interval.hpp"

#include <algorithm>
#include <cmath>

namespace leaklab::special {

Range score_interval(double estimate, VarianceLaw variance) {
  constexpr double z = 1.959963984540054;
  // Below zero the variance stays at its value for independence.
  const double margin_at_zero = z * std::sqrt(variance.at_zero);
  if (estimate <= -margin_at_zero) return {estimate - margin_at_zero, estimate + margin_at_zero};

  // The roots of (estimate - I)² = z² (at_zero + slope I).
  const double shift = z * z * variance.slope / 2;
  const double square = shift * shift + 2 * shift * estimate + margin_at_zero * margin_at_zero;
  const double margin = std::sqrt(std::max(square, 0.0));
  const double low =
      estimate > margin_at_zero ? estimate + shift - margin : estimate - margin_at_zero;
  return {low, estimate + shift + margin};
}

}  // namespace leaklab::special
