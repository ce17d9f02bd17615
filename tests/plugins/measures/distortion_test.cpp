#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

void measure(Lab& lab, FrameView data, FrameView release) {
  lab.measure("distortion").measure({.data = data, .release = release}, lab.context());
}

TEST(Distortion, MatchesColumnsByNameAndCategoriesByLabel) {
  Frame data = numbers({{1, 2, 3, 4}, {0, 0, 0, 0}});
  data.add("c", {0, 1, 0, 1}, ColumnType::categorical, {"a", "b"});
  Frame release;
  release.add("c", {2, 0, 2, 1}, ColumnType::categorical, {"b", "other", "a"});
  release.add("x2", {0, 0, 0, -3});
  release.add("x1", {2, 2, 3, 4});
  Lab lab;
  measure(lab, data, release);
  EXPECT_DOUBLE_EQ(lab.metric("mean_squared").value, 10.0 / 8);
  EXPECT_DOUBLE_EQ(lab.metric("mean_absolute").value, 4.0 / 8);
  EXPECT_DOUBLE_EQ(lab.metric("hamming").value, 0.25);
}

TEST(Distortion, GivesTheMomentsOfLaplaceNoiseWithTheirErrors) {
  constexpr std::size_t rows = 20000;
  Lab lab;
  const Frame data = numbers({std::vector(rows, 5.0)});
  const Mechanism noise = lab.mechanism("laplace", {{"scale", 2.0}});
  noise.prepare(data, lab.context());
  measure(lab, data, noise.apply(data, lab.context()));
  const double error = 2 / std::sqrt(rows);
  const Metric& absolute = lab.metric("mean_absolute");
  EXPECT_NEAR(absolute.value, 2, tolerance(error));
  EXPECT_NEAR(absolute.high - absolute.value, 1.96 * error, error * tolerance(error) * 2);
  EXPECT_EQ(absolute.interval, Interval::sampling);
  EXPECT_NEAR(lab.metric("mean_squared").value, 8, tolerance(std::sqrt(320.0 / rows)));
}

TEST(Distortion, LeavesRoomForChangesThatItDidNotSee) {
  Lab lab;
  const Frame data = categories(std::vector(100, 1.0));
  measure(lab, data, data);
  EXPECT_EQ(lab.metric("hamming").value, 0);
  EXPECT_NEAR(lab.metric("hamming").high, 0.036993, 1e-6);  // Wilson's, for 0 of 100
}

TEST(Distortion, SkipsAReleaseWithOtherColumns) {
  Lab lab;
  const Frame data = numbers({{0, 1}});
  EXPECT_THROW(measure(lab, data, numbers({{0, 1}}, "y")), Skipped);
  EXPECT_THROW(measure(lab, data, numbers({{0, 1}, {0, 1}})), Skipped);
  EXPECT_THROW(measure(lab, data, categories({0, 1}, "x1")), Skipped);
}

}  // namespace
}  // namespace leaklab::test
