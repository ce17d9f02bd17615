#include <gtest/gtest.h>

#include <numbers>

#include "columns/gaps.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

void compare(Lab& lab, FrameView data, FrameView release, const Settings& settings = {},
             FrameView target = {}) {
  lab.measure("fidelity", settings)
      .measure({.data = data, .release = release, .target = target}, lab.context());
}

std::vector<double> normals(Lab& lab, std::size_t rows) {
  std::vector<double> values(rows);
  for (double& value : values) value = lab.random().normal();
  return values;
}

std::vector<double> plus(std::vector<double> values, const std::vector<double>& more) {
  for (std::size_t row = 0; row < values.size(); ++row) values[row] += more[row];
  return values;
}

TEST(Fidelity, MatchesCountsByHandOnTablesOfOtherLengthsAndCodes) {
  Frame data;
  data.add("a", {0, 0, 1, 1}, ColumnType::categorical, {"x", "y"});
  data.add("b", {5, 5, 7, 7}, ColumnType::integer);
  Frame release;  // a: x 1/4, y 1/2, z 1/4. Pairs: (y, 5) 1/2, (x, 7) 1/4, (z, 7) 1/4
  release.add("b", {5, 5, 5, 5, 7, 7, 7, 7}, ColumnType::integer);
  release.add("a", {0, 0, 0, 0, 1, 1, 2, 2}, ColumnType::categorical, {"y", "x", "z"});
  Lab lab;
  compare(lab, data, release);
  EXPECT_DOUBLE_EQ(lab.metric("one_way.a").value, 0.25);
  EXPECT_DOUBLE_EQ(lab.metric("one_way.b").value, 0);
  EXPECT_DOUBLE_EQ(lab.metric("one_way").value, 0.125);
  EXPECT_DOUBLE_EQ(lab.metric("two_way").value, 1);
  EXPECT_ANY_THROW(lab.metric("resemblance"));
}

TEST(Fidelity, IsPerfectForACopyWhileHalvesDifferBySampling) {
  constexpr std::size_t rows = 4000;
  constexpr std::size_t width = 30;
  Lab lab;
  std::vector<std::vector<double>> values;
  while (values.size() < width) values.push_back(normals(lab, rows));
  const Frame data = numbers(values);
  compare(lab, data, data);
  EXPECT_EQ(lab.metric("two_way").value, 0);
  EXPECT_EQ(lab.metric("fidelity").value, 1);
  EXPECT_NEAR(lab.metric("resemblance").value, 1, 1e-12);
  const double spread = std::sqrt(4 * 0.1 * 0.9 / rows);  // of the halves' difference in a decile
  const double error = spread / 2 * std::sqrt(10 * (1 - 2 / std::numbers::pi) / width);
  EXPECT_NEAR(lab.metric("halves_one_way").value, 5 * spread * std::sqrt(2 / std::numbers::pi),
              tolerance(error));
  EXPECT_TRUE(lab.recorder().warnings.empty());
}

TEST(Fidelity, NoiseOfEqualVarianceHalvesACoefficient) {
  constexpr std::size_t rows = 8000;
  Lab lab;
  const auto x = normals(lab, rows);
  const Frame target = numbers({plus(x, normals(lab, rows))}, "t");
  compare(lab, numbers({x}), numbers({plus(x, normals(lab, rows))}), {}, target);
  const double error = 1 / std::sqrt(rows);
  EXPECT_NEAR(lab.metric("coefficient_slope").value, 0.5, tolerance(error));
  EXPECT_NEAR(lab.metric("coefficient_error").value, 0.5, tolerance(error));
  EXPECT_NEAR(lab.metric("halves_coefficient_slope").value, 1, tolerance(2 * error));
  // Guessing x / 2 leaves 1.25 of the target's variance of 2.
  EXPECT_NEAR(lab.metric("model_r2").value, 0.375, tolerance(2 * error));
  EXPECT_NEAR(lab.metric("halves_model_r2").value, 0.5, tolerance(2 * error));
  const double spearman = 6 / std::numbers::pi * std::asin(std::sqrt(0.5) / 2);
  EXPECT_NEAR(lab.metric("resemblance").value, spearman, tolerance(error));
}

TEST(Fidelity, ResemblanceIsTheShareOfCategoriesThatWereKept) {
  constexpr std::size_t rows = 5000;
  Lab lab;
  std::vector<double> before(rows);
  std::vector<double> after(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    before[row] = static_cast<double>(lab.random().below(4));
    after[row] =
        lab.random().uniform() < 0.3 ? before[row] : static_cast<double>(lab.random().below(4));
  }
  compare(lab, categories(before), categories(after));
  EXPECT_NEAR(lab.metric("resemblance").value, 0.3, tolerance_of_share(0.475, rows) / 0.75);
}

TEST(Fidelity, WarnsOfACollapsedOrLostColumnAndNotOfANoisyOne) {
  Lab lab;
  const auto x = normals(lab, 500);
  std::vector<double> wide = normals(lab, 500);
  for (double& value : wide) value *= 1000;
  compare(lab, numbers({x, x, x}), numbers({std::vector(500, 0.0), wide}));
  ASSERT_EQ(lab.recorder().warnings.size(), 2);
  EXPECT_TRUE(lab.recorder().warnings[0].ends_with(R"(different: "x3")"));
  EXPECT_TRUE(lab.recorder().warnings[1].ends_with(R"(real column: "x1")"));
  EXPECT_DOUBLE_EQ(lab.metric("one_way.x1").value, 0.9);
  EXPECT_DOUBLE_EQ(lab.metric("one_way.x3").value, 1);
}

TEST(Fidelity, CountsAGapAsAValue) {
  Frame data = numbers({{1, 1, 2, unknown}});
  columns::mark_gaps(data);
  Lab lab;
  compare(lab, data, numbers({{1, 1, 2, 1}}));
  EXPECT_DOUBLE_EQ(lab.metric("one_way").value, 0.25);
}

TEST(Fidelity, RefusesAnUnknownTargetAndSkipsAReleaseOfOtherColumns) {
  Lab lab;
  const Frame data = numbers({{1, 2, 3}});
  EXPECT_THROW(compare(lab, data, data, {{"target", "age"}}), BadInput);
  EXPECT_THROW(compare(lab, data, numbers({{1, 2, 3}}, "y")), Skipped);
}

}  // namespace
}  // namespace leaklab::test
