#include <gtest/gtest.h>

#include <numbers>

#include "laws.hpp"

namespace leaklab::test {
namespace {

class Regression : public testing::Test {
 protected:
  static constexpr std::size_t rows = 1000;

  Estimate estimate(const Numbers& target) {
    return lab.estimate("regression", numbers(inputs), numbers({target}));
  }

  Lab lab;
  ColumnSet inputs = normal_pairs(rows, 6, 0, 0, lab.random()).first;
};

TEST_F(Regression, FindsAFewColumnsAmongHundreds) {
  while (inputs.size() < 300) inputs.push_back(normals(rows, lab.random()));
  const Numbers sum = plus(plus(inputs[0], inputs[1]), inputs[2]);
  expect_solved(estimate(plus(sum, normals(rows, lab.random()), 0.3)), std::log1p(3 / 0.09) / 2);
}

TEST_F(Regression, FollowsABentFunctionOfTwoColumns) {
  Numbers normal(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    // Twice the angle, at the same radius, gives a standard normal again.
    normal[row] = 2 * inputs[0][row] * inputs[1][row] / std::hypot(inputs[0][row], inputs[1][row]);
  }
  expect_solved(estimate(partner(normal, 0.9, lab.random())), gaussian_information(0.9));
}

TEST_F(Regression, FollowsSteps) {
  Numbers target(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    // Four ranges that barely overlap.
    target[row] = 2 * (inputs[0][row] > 0) + (inputs[1][row] > 0) + 0.15 * lab.random().normal();
  }
  expect_solved(estimate(target), std::log(4.0));
}

TEST_F(Regression, ReadsAUniformErrorExactly) {
  const Numbers a = drawn(10'000, [&] { return lab.random().uniform(); });
  const Numbers b = mapped(a, [&](double x) { return x + lab.random().uniform(-0.25, 0.25); });
  const Estimate found = lab.estimate("regression", numbers({a}), numbers({b}));
  EXPECT_NEAR(found.value, 0.25 + std::numbers::ln2, tolerance((found.value - found.low) / 1.96));
}

// Ranks that agree exactly in most rows must not pass for a sharp peak.
TEST_F(Regression, DoesNotReadHighWhereRanksNearlyAgree) {
  auto [a, b] = normal_pairs(2000, 1, 1, 8, lab.random());
  const auto cube = [](double x) { return x * x * x; };
  expect_solved(
      lab.estimate("regression", numbers({mapped(a[0], cube)}), numbers({mapped(b[0], cube)})), 8);
}

}  // namespace
}  // namespace leaklab::test
