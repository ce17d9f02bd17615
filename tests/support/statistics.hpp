// Tolerances for seeded statistical tests.
#pragma once

#include <cstddef>
#include <span>

namespace leaklab::test {

double mean(std::span<const double> values);
double variance(std::span<const double> values);
double correlation(std::span<const double> left, std::span<const double> right);

// Four standard errors: correct code fails on one seed in about 16,000.
double tolerance(double standard_error);

// The tolerance of the mean of independent values.
double tolerance_of_mean(std::span<const double> values);

// The tolerance of an observed share, out of `count` trials with that probability.
double tolerance_of_share(double probability, std::size_t count);

}  // namespace leaklab::test
