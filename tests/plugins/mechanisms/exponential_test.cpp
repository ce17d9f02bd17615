#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

constexpr std::size_t rows = 50000;

void expect_weights(const Settings& settings, const std::vector<double>& scores,
                    const std::vector<double>& weights) {
  Lab lab;
  std::vector<std::vector<double>> columns;
  columns.reserve(scores.size());
  for (const double score : scores) columns.emplace_back(rows, score);
  const Frame data = numbers(columns);
  const Mechanism mechanism = lab.mechanism("exponential", settings);
  mechanism.prepare(data, lab.context());
  const Frame release = mechanism.apply(data, lab.context());
  EXPECT_EQ(release[0].levels(), data.view().names());
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double expected = weights[i] / total;
    EXPECT_NEAR(std::ranges::count(values_of(release[0]), i) / double{rows}, expected,
                tolerance_of_share(expected, rows));
    std::vector<double> logs(1);
    mechanism.log_density(data.view().head(1), categories({static_cast<double>(i)}), logs,
                          lab.context());
    EXPECT_NEAR(std::exp(logs[0]), expected, 1e-6);
  }
}

TEST(Exponential, ChoosesInProportionToTheExponentialOfTheScore) {
  expect_weights({{"epsilon", 2}, {"sensitivity", 0.5}}, {1e6, 1e6 + 0.3, 1e6 - 1},
                 {1, std::exp(0.6), std::exp(-2)});
}

TEST(Exponential, BoundsClampTheScoresAndSetTheSensitivity) {
  const std::vector<double> ends{0, 10};
  expect_weights({{"bounds", Value::table({{"x1", ends}, {"x2", ends}})}}, {-1e300, 1e300},
                 {1, std::exp(0.5)});
}

}  // namespace
}  // namespace leaklab::test
