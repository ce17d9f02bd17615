#include "special/special.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace leaklab::special {
namespace {

TEST(Special, MatchesClosedFormsAndTables) {
  EXPECT_NEAR(digamma(0.5), -std::numbers::egamma - 2 * std::numbers::ln2, 1e-14);
  EXPECT_NEAR(normal_cdf(1.959963984540054), 0.975, 1e-14);
  EXPECT_NEAR(normal_quantile(0.025), -1.959963984540054, 1e-13);
  EXPECT_NEAR(student_quantile(0.75, 1), 1, 1e-12);
}

// With one degree of freedom the chi-square is the square of a normal, and the interval is exact.
TEST(ChiSquareInterval, SquaresTheNormalInterval) {
  const Range range = chi_square_interval(5 * 5 - 1, {2, 4});
  EXPECT_NEAR(range.low, std::pow(5 - 1.959964, 2), 1e-5);
  EXPECT_NEAR(range.high, std::pow(5 + 1.959964, 2), 1e-5);
}

TEST(ChiSquareInterval, IsSymmetricWhenTheVarianceIsConstant) {
  const Range range = chi_square_interval(10, {4, 0});
  EXPECT_NEAR(range.low, 10 - 2 * 1.96, 2e-3);
  EXPECT_NEAR(range.high, 10 + 2 * 1.96, 2e-3);
}

TEST(ChiSquareInterval, AlwaysHoldsTheEstimate) {
  for (const double estimate : {-10.0, -1.0, 0.0, 1.0, 100.0}) {
    for (const double at_zero : {0.1, 2.0, 1000.0}) {
      const Range range = chi_square_interval(estimate, {at_zero, 4});
      EXPECT_LE(range.low, estimate);
      EXPECT_GT(range.high, estimate);
    }
  }
}

}  // namespace
}  // namespace leaklab::special
