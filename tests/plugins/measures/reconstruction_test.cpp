#include <gtest/gtest.h>

#include <numbers>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

constexpr std::size_t rows = 8000;
constexpr std::size_t scored = rows / 4;

void reconstruct(Lab& lab, FrameView data, FrameView release) {
  lab.measure("reconstruction").measure({.data = data, .release = release}, lab.context());
}

TEST(Reconstruction, ReachesTheConditionalEntropyOfANormalUnderNoise) {
  Lab lab;
  std::vector<double> data(rows);
  std::vector<double> code(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    data[row] = 10 * lab.random().normal();
    code[row] = -data[row] / 10 + lab.random().normal();
  }
  reconstruct(lab, numbers({data}), numbers({code}, "code"));
  const double error = std::sqrt(2.0 / scored);
  const double entropy = 0.5 * std::log(2 * std::numbers::pi * std::numbers::e * 50);
  EXPECT_NEAR(lab.metric("mean_squared").value, 50, tolerance(50 * error));
  EXPECT_NEAR(lab.metric("relative_squared").value, 0.5, tolerance(0.5 * error));
  EXPECT_NEAR(lab.metric("baseline_mean_squared").value, 100, tolerance(100 * error));
  EXPECT_NEAR(lab.metric("cross_entropy").value, entropy, tolerance(error / 2));
}

TEST(Reconstruction, LosesOneBitWhereCategoriesAreMergedInPairs) {
  Lab lab;
  std::vector<double> data(rows);
  std::vector<double> merged(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    data[row] = static_cast<double>(lab.random().below(6));
    merged[row] = std::floor(data[row] / 2);
  }
  reconstruct(lab, categories(data), categories(merged));
  // Learning five shares costs about 5 / 2n, with a spread of the order of 1 / n.
  EXPECT_NEAR(lab.metric("cross_entropy").value, std::numbers::ln2, 16.0 / scored);
  EXPECT_NEAR(lab.metric("baseline_cross_entropy").value, std::log(6), 16.0 / scored);
  EXPECT_NEAR(lab.metric("error_rate").value, 0.5, tolerance_of_share(0.5, scored));
}

}  // namespace
}  // namespace leaklab::test
