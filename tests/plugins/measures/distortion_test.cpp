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

TEST(Distortion, WidensItsIntervalsToTheConfidenceAskedFor) {
  Frame data = numbers({{0, 0, 0, 0}});
  Frame release = numbers({{10, 10, 12, 12}});
  data.add("c", {0, 0, 0, 0}, ColumnType::categorical, {"a"});
  release.add("c", {0, 0, 0, 0}, ColumnType::categorical, {"a"});
  Lab lab;
  lab.measure("distortion", {{"confidence", 0.99}})
      .measure({.data = data, .release = release}, lab.context());
  constexpr double z = 2.5758293;  // from tables: of the normal law,
  constexpr double t = 5.8409093;  // and of Student's with 3 degrees of freedom
  EXPECT_NEAR(lab.metric("mean_absolute").low, 11 - t / std::sqrt(3), 1e-6);
  EXPECT_GE(lab.metric("mean_absolute").high, 11 + t / std::sqrt(3));
  EXPECT_NEAR(lab.metric("hamming").high, z * z / (4 + z * z), 1e-6);
  EXPECT_EQ(lab.metric("hamming").evidence.confidence, 0.99);
  EXPECT_EQ(lab.metric("hamming").evidence.basis, Evidence::Basis::asymptotic);
  measure(lab, data, release);
  EXPECT_EQ(lab.metric("mean_squared").evidence.confidence, 0.95);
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
  EXPECT_NEAR(absolute.value - absolute.low, 1.96 * error, error * tolerance(error) * 2);
  EXPECT_EQ(absolute.interval, Interval::sampling);
  EXPECT_NEAR(lab.metric("mean_squared").value, 8, tolerance(std::sqrt(320.0 / rows)));
}

// Squares of Laplace noise have skewness 6.6, and Student's upper end alone fails 7% of the time.
TEST(Distortion, EachEndHoldsAsOftenAsStatedForSkewedLosses) {
  constexpr std::size_t rows = 200;
  constexpr int draws = 4000;
  const Frame data = numbers({std::vector(rows, 0.0)});
  for (const double confidence : {0.95, 0.9875}) {
    Lab lab;
    const Measure distortion = lab.measure("distortion", {{"confidence", confidence}});
    double too_low = 0;
    double too_high = 0;
    for (int draw = 0; draw < draws; ++draw) {
      std::vector<double> noise(rows);
      for (double& value : noise) value = lab.random().laplace(1);
      const Frame release = numbers({noise});
      distortion.measure({.data = data, .release = release}, lab.context());
      too_low += lab.metric("mean_squared").high < 2 ? 1 : 0;
      too_high += lab.metric("mean_squared").low > 2 ? 1 : 0;
    }
    const double risk = (1 - confidence) / 2;
    const double most = risk + tolerance(std::sqrt(risk / draws));
    EXPECT_LT(too_low / draws, most);
    EXPECT_LT(too_high / draws, most);
  }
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
