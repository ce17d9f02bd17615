#include "special/special.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <cmath>

namespace leaklab::special {
namespace {

// By default Boost computes in long double, which costs several times more for the last bit.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Normal = boost::math::normal_distribution<double, InDouble>;
using Student = boost::math::students_t_distribution<double, InDouble>;

}  // namespace

double digamma(double x) { return boost::math::digamma(x, InDouble()); }

double normal_cdf(double x) { return boost::math::cdf(Normal(), x); }

double normal_quantile(double probability) { return boost::math::quantile(Normal(), probability); }

double student_quantile(double probability, double degrees_of_freedom) {
  return boost::math::quantile(Student(degrees_of_freedom), probability);
}

Range chi_square_interval(double estimate, VarianceLaw variance) {
  constexpr double z = 1.959963984540054;
  // Match the variance 2 (degrees + 2 λ) of a chi-square whose noncentrality λ is truth / unit.
  const double unit = std::max(variance.slope / 4, 1e-6 * std::sqrt(variance.at_zero));
  if (unit == 0) return {estimate, estimate};
  const double degrees = variance.at_zero / (2 * unit * unit);

  // The root of the chi-square less `shift` is close to N(√(λ + shift), 1).
  const double shift = std::max(degrees - 1, 0.0) / 2;
  const double root = std::sqrt(std::max(estimate / unit + degrees - shift, 0.0));
  const auto truth_at = [&](double value) { return std::max(value * value - shift, 0.0) * unit; };
  return {std::min(truth_at(std::max(root - z, 0.0)), estimate), truth_at(root + z)};
}

}  // namespace leaklab::special
