// Special functions. Boost.Math is slow to compile, so it stays behind this header.
#pragma once

namespace leaklab::special {

// For x > 0.
double digamma(double x);

double normal_cdf(double x);

// Every quantile takes a probability strictly between 0 and 1.
double normal_quantile(double probability);
double student_quantile(double probability, double degrees_of_freedom);
double chi_square_quantile(double probability, double degrees_of_freedom);

}  // namespace leaklab::special
