#include <gtest/gtest.h>

#include "support/lab.hpp"

namespace leaklab::test {
namespace {

TEST(Accuracy, GivesMeansAndPercentiles) {
  Lab lab;
  std::vector<double> noisy;
  for (int error = 1; error <= 100; ++error) noisy.push_back(-50 + (error % 2 ? error : -error));
  const Frame data = numbers({std::vector(100, -50.0)});
  const Frame release = numbers({noisy});
  lab.measure("accuracy").measure({{}, data, release}, lab.context());
  EXPECT_DOUBLE_EQ(lab.metric("absolute_error").value, 50.5);
  EXPECT_DOUBLE_EQ(lab.metric("absolute_error_p95").value, 95);
  EXPECT_NEAR(lab.metric("relative_error").value, 1.01, 1e-12);
  EXPECT_DOUBLE_EQ(lab.metric("relative_error_p95").value, 1.9);
}

TEST(Accuracy, AnAnswerOfZeroHasNoRelativeError) {
  Lab lab;
  const Frame data = numbers({{0}});
  const Frame release = numbers({{2}});
  lab.measure("accuracy").measure({{}, data, release}, lab.context());
  EXPECT_EQ(lab.recorder().metrics.size(), 2);
  const Frame choice = categories({1});
  EXPECT_THROW(lab.measure("accuracy").measure({{}, data, choice}, lab.context()), Skipped);
}

}  // namespace
}  // namespace leaklab::test
