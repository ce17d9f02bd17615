// Special functions and intervals. Boost.Math is slow to compile, so it stays behind this header.
#pragma once

namespace leaklab::special {

// For x > 0.
double digamma(double x);

double normal_cdf(double x);

// Every quantile takes a probability strictly between 0 and 1.
double normal_quantile(double probability);
double student_quantile(double probability, double degrees_of_freedom);

struct Range {
  double low = 0;
  double high = 0;
};

// The variance of the estimate when the truth is I: `at_zero + slope * I`.
struct VarianceLaw {
  double at_zero = 0;
  double slope = 0;
};

// A 95% interval for an information estimate whose variance grows with the truth.
// Takes the unbiased `estimate` for a scaled noncentral chi-square, less its mean under
// independence. "Estimate ± 1.96 errors" covers too rarely when dependence is weak, because a low
// estimate comes with a low error. The lower end is negative only where the estimate is, and then
// equals it.
Range chi_square_interval(double estimate, VarianceLaw variance);

}  // namespace leaklab::special
