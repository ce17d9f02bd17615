#include <gtest/gtest.h>

#include "learners/linear.hpp"
#include "learners/minimise.hpp"
#include "learners/scores.hpp"
#include "support/lab.hpp"

namespace leaklab::learners {
namespace {

TEST(Learners, MinimiseFindsTheBottomOfANarrowValley) {
  const auto valley = [](const Vector& at, Vector& gradient) {
    const double across = at[0] - at[1] - 1;
    const double along = at[0] + at[1] - 5;
    gradient = {2000 * across + 2 * along, -2000 * across + 2 * along};
    return 1000 * across * across + along * along;
  };
  const Vector bottom = minimise(valley, {0, 0}, {1, 1}, 1e-16, 100);
  EXPECT_NEAR(bottom[0], 3, 1e-6);
  EXPECT_NEAR(bottom[1], 2, 1e-6);
}

TEST(Learners, NeighboursMatchAFullSortOnTiedMixedRows) {
  test::Lab lab;
  Inputs inputs{{500, 20, 20}, {{}, {{}, 3}}};
  for (std::size_t row = 0; row < 540; ++row) {
    inputs.columns[0].values.push_back(static_cast<double>(lab.random().below(9)) / 2.0);
    inputs.columns[1].values.push_back(static_cast<double>(lab.random().below(3)));
  }
  const Nearest nearest(inputs, lab.context());
  const auto& numbers = inputs.columns[0].values;
  const auto& codes = inputs.columns[1].values;
  for (std::size_t query = 500; query < 540; ++query) {
    std::vector<std::uint32_t> order(500);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::size_t row) {
      return std::pow(numbers[row] - numbers[query], 2) + (codes[row] == codes[query] ? 0 : 2);
    });
    order.resize(Nearest::most_neighbours);
    EXPECT_TRUE(std::ranges::equal(nearest.neighbours(query - 500), order));
  }
}

TEST(Learners, LeastSquaresRecoversAnExactRelation) {
  test::Lab lab;
  Inputs inputs{{200, 20, 20}, {{}, {{}, 3}}};
  Variable label;
  for (std::size_t row = 0; row < 240; ++row) {
    inputs.columns[0].values.push_back(lab.random().normal());
    inputs.columns[1].values.push_back(static_cast<double>(row % 3));
    label.values.push_back(2 * inputs.columns[0].values[row] + (row % 3 == 1 ? 5 : -1));
  }
  for (const Guess& guess : linear_guesses(inputs, label, lab.context())) {
    EXPECT_LT(guess.loss, 1e-8);
  }
}

TEST(Learners, AreaUnderCurveCountsTiesAsHalf) {
  const std::vector scores{0.1, 0.4, 0.4, 0.8, 0.3};
  EXPECT_DOUBLE_EQ(area_under_curve(scores, std::vector{0.0, 0.0, 1.0, 1.0, 1.0}).value, 4.5 / 6);
  EXPECT_TRUE(std::isnan(area_under_curve(scores, std::vector(5, 1.0)).value));
}

}  // namespace
}  // namespace leaklab::learners
