#include "special/special.hpp"

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>

namespace leaklab::special {
namespace {

// By default Boost computes in long double, which costs several times more for the last bit.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Normal = boost::math::normal_distribution<double, InDouble>;
using Student = boost::math::students_t_distribution<double, InDouble>;
using ChiSquare = boost::math::chi_squared_distribution<double, InDouble>;

}  // namespace

double digamma(double x) { return boost::math::digamma(x, InDouble()); }

double normal_cdf(double x) { return boost::math::cdf(Normal(), x); }

double normal_quantile(double probability) { return boost::math::quantile(Normal(), probability); }

double student_quantile(double probability, double degrees_of_freedom) {
  return boost::math::quantile(Student(degrees_of_freedom), probability);
}

double chi_square_quantile(double probability, double degrees_of_freedom) {
  return boost::math::quantile(ChiSquare(degrees_of_freedom), probability);
}

}  // namespace leaklab::special
