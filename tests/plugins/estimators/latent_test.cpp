#include <gtest/gtest.h>

#include <numbers>

#include "laws.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

class Latent : public testing::Test {
 protected:
  Estimate estimate(const ColumnSet& a, const ColumnSet& b) {
    return lab.estimate("latent", numbers(a), numbers(b));
  }

  Lab lab;
  Random& random = lab.random();
};

// Unseen rows show a fifth less, and the Gaussian formula on all columns ten times as much.
TEST_F(Latent, FindsPairsThatNoComponentOrColumnShows) {
  const auto [a, b] = normal_pairs(2000, 200, 4, 2, random);
  expect_solved(estimate(mixed(a, 200, random), mixed(b, 200, random)), 2);
}

TEST_F(Latent, FindsAFewColumnsAmongMoreThanTheRows) {
  const auto [a, b] = normal_pairs(1000, 1200, 3, 2, random);
  const Estimate found = estimate(a, b);
  expect_solved(found, 2);
  EXPECT_GT(found.room_for_bias, 1);
}

TEST_F(Latent, AddsUpPairsTooWeakToShowSingly) {
  const auto [a, b] = normal_pairs(3000, 100, 100, 2, random);
  expect_solved(estimate(mixed(a, 100, random), mixed(b, 100, random)), 2);
}

TEST_F(Latent, CountsNoPowerOfASharedCoordinateAgain) {
  const auto [a, b] = normal_pairs(3000, 3, 2, 2, random);
  const auto embedded = [&](const ColumnSet& side) {
    ColumnSet units = mixed(side, 80, random);
    for (Numbers& unit : units) {
      unit = mapped(unit, [shift = random.normal()](double x) { return std::tanh(x + shift); });
    }
    return mixed(units, 80, random);
  };
  const ColumnSet first = embedded(a);
  const ColumnSet second = embedded(b);
  EXPECT_GT(lab.estimate("gaussian", numbers(first), numbers(second)).value, 4);
  expect_solved(estimate(first, second), 2);
}

// A sign that is shared with a coin leaves no correlation, and is then independent of all else.
TEST_F(Latent, FindsADependenceOfFactorsThatNoCorrelationShows) {
  constexpr std::size_t rows = 3000;
  auto [a, b] = normal_pairs(rows, 3, 1, 1, random);
  for (std::size_t row = 0; row < rows; ++row) b[0][row] *= a[1][row] > 0 ? 1 : -1;
  expect_solved(estimate(mixed(a, 60, random), mixed(b, 60, random)), 1);
}

TEST_F(Latent, ReadsZeroOnIndependentEmbeddings) {
  const auto [a, b] = normal_pairs(1000, 5, 0, 0, random);
  const auto embedded = [&](const ColumnSet& side) {
    ColumnSet columns = mixed(side, 300, random);
    for (Numbers& column : columns) column = plus(column, normals(1000, random));
    return columns;
  };
  const ColumnSet first = embedded(a);
  EXPECT_NEAR(estimate(first, embedded(b)).value, 0, tolerance(5 / std::numbers::sqrt2 / 1000));
}

TEST_F(Latent, DoesNotDependOnThreads) {
  const auto [a, b] = normal_pairs(500, 300, 2, 1, random);
  EXPECT_EQ(Lab(1, 3).estimate("latent", numbers(a), numbers(b)).value,
            Lab().estimate("latent", numbers(a), numbers(b)).value);
}

}  // namespace
}  // namespace leaklab::test
