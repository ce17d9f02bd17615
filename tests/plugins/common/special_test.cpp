#include "special/special.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "special/score_interval.hpp"

namespace leaklab::special {
namespace {

TEST(Special, MatchesClosedFormsAndTables) {
  EXPECT_NEAR(digamma(0.5), -std::numbers::egamma - 2 * std::numbers::ln2, 1e-14);
  EXPECT_NEAR(normal_cdf(1.959963984540054), 0.975, 1e-14);
  EXPECT_NEAR(normal_quantile(0.025), -1.959963984540054, 1e-13);
  EXPECT_NEAR(student_quantile(0.75, 1), 1, 1e-12);
  EXPECT_NEAR(chi_square_quantile(0.95, 2), -2 * std::log(0.05), 1e-12);
}

// A share of successes has variance p/n while p is small, and Wilson's interval is then known.
TEST(ScoreInterval, EqualsWilsonsForACount) {
  const Range range = score_interval(10, {0, 1});
  EXPECT_NEAR(range.low, 5.432, 1e-3);
  EXPECT_NEAR(range.high, 18.409, 1e-3);
}

TEST(ScoreInterval, AlwaysHoldsTheEstimate) {
  for (const double estimate : {-10.0, -1.96, -1.0, 0.0, 1.0, 1.96, 2.0, 100.0}) {
    const Range range = score_interval(estimate, {1, 3});
    EXPECT_LT(range.low, estimate);
    EXPECT_GT(range.high, estimate);
    EXPECT_EQ(range.low > 0, estimate > 1.9599);
  }
}

}  // namespace
}  // namespace leaklab::special
