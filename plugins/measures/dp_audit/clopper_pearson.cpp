#include "clopper_pearson.hpp"

#include <boost/math/special_functions/beta.hpp>

namespace leaklab::dp_audit {

double lower_limit(double hits, double trials, double risk) {
  if (hits == 0) return 0;
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  // Bisection stays on the safe side, and spares compiling Boost's inverse.
  double low = 0;
  double high = hits / trials;
  for (int step = 0; step < 52; ++step) {
    const double middle = (low + high) / 2;
    const double as_many = boost::math::ibeta(hits, trials - hits + 1, middle, Policy());
    (as_many <= risk ? low : high) = middle;
  }
  return low;
}

double upper_limit(double hits, double trials, double risk) {
  return 1 - lower_limit(trials - hits, trials, risk);
}

}  // namespace leaklab::dp_audit
