// mine, nwj, infonce and smile, which share one trainer.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/lab.hpp"
#include "support/libtorch.hpp"
#include "support/statistics.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

Sample gaussian(Lab& lab, double rho, std::size_t rows, int dim = 1) {
  return lab.source("gaussian", {{"rho", rho}, {"dim", dim}}).draw(rows, lab.context());
}

double truth(double rho) { return -0.5 * std::log(1 - rho * rho); }

// A normal pair's log density ratio has standard deviation rho.
double standard_error(double rho, std::size_t rows) { return rho / std::sqrt(rows); }

class Variational : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(Bounds, Variational, testing::Values("mine", "nwj", "infonce", "smile"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(Variational, FindsTheInformationOfANormalPairWithAFittingInterval) {
  Lab lab;
  const Sample sample = gaussian(lab, 0.8, 10'000);
  const Estimate estimate = lab.estimate(GetParam(), sample.secret, sample.data, {{"folds", 2}});
  const double error = standard_error(0.8, 10'000);
  EXPECT_NEAR(estimate.value, truth(0.8), tolerance(error));
  EXPECT_EQ(estimate.interval, Interval::sampling);
  EXPECT_EQ(estimate.evidence.kind == Evidence::Kind::lower_bound,
            GetParam() != std::string("smile"));
  EXPECT_NEAR((estimate.high - estimate.low) / (2 * 1.96 * error), 1, 0.15);
  EXPECT_EQ(lab.recorder().warnings, std::vector<std::string>{});
}

// A is one of four categories, and B a category that tells its half and a number that tells
// nothing.
TEST_P(Variational, ReadsCategoriesAndMixedColumns) {
  Lab lab;
  std::vector<double> whole(2000);
  std::vector<double> half(whole.size());
  std::vector<double> noise(whole.size());
  for (std::size_t i = 0; i < whole.size(); ++i) {
    whole[i] = static_cast<double>(i % 4);
    half[i] = static_cast<double>(i % 2);
    noise[i] = lab.random().normal();
  }
  Frame mixed = categories(half);
  mixed.add("noise", noise);
  const Estimate estimate =
      lab.estimate(GetParam(), categories(whole), mixed, {{"folds", 2}, {"width", 16}});
  // The true ratio is constant, so all the error is the network's.
  EXPECT_NEAR(estimate.value, std::numbers::ln2, 0.02);
}

TEST_P(Variational, WarnsOfItsCeilingWhenTheInformationIsInfinite) {
  Lab lab;
  const Sample sample = gaussian(lab, 0, 1000);
  const Estimate estimate = lab.estimate(GetParam(), sample.data, sample.data, {{"width", 32}});
  EXPECT_TRUE(std::isfinite(estimate.value));
  EXPECT_TRUE(lab.warned("ceiling")) << estimate.value;
  EXPECT_EQ(estimate.evidence.kind == Evidence::Kind::lower_bound,
            GetParam() == std::string("infonce"));
}

TEST(InfoNce, NeverPassesTheLogOfTheBatch) {
  Lab lab;
  const Sample sample = gaussian(lab, 0.9999, 600);
  const double value =
      lab.estimate("infonce", sample.secret, sample.data, {{"batch", 8}, {"width", 16}}).value;
  EXPECT_LE(value, std::log(8));
  EXPECT_GT(value, std::log(8) - 0.3);
}

// With no early stop a wide network learns these rows by heart.
TEST(Mine, ScoresOnlyRowsThatItNeverSaw) {
  Lab lab;
  const Sample sample = gaussian(lab, 0, 400, 20);
  const Estimate estimate = lab.estimate("mine", sample.secret, sample.data,
                                         {{"patience", 0}, {"epochs", 150}, {"folds", 2}});
  ASSERT_EQ(lab.recorder().curves.size(), 2U);
  const Curve& training = lab.recorder().curves[1];
  EXPECT_EQ(training.name, "training");
  EXPECT_EQ(training.x.back(), 150);
  EXPECT_GT(training.y.back(), 0.5);
  EXPECT_LT(estimate.value, 0.02);
  EXPECT_TRUE(lab.warned("too few rows"));
}

TEST(Mine, StopsEarly) {
  Lab lab;
  const Sample sample = gaussian(lab, 0.5, 2000);
  lab.estimate("mine", sample.secret, sample.data, {{"epochs", 100'000}, {"width", 16}});
  EXPECT_LT(lab.recorder().curves[0].x.back(), 1000);
  EXPECT_FALSE(lab.warned("converged"));
}

TEST(Mine, WarnsWhenCutShort) {
  Lab lab;
  const Sample sample = gaussian(lab, 0.8, 2000);
  lab.estimate("mine", sample.secret, sample.data, {{"epochs", 60}, {"rate", 2e-5}, {"width", 16}});
  EXPECT_TRUE(lab.warned("not converged"));
}

TEST(Mine, DependsOnNeitherThreadsNorTheOrderOfTheSides) {
  Lab data;
  const Sample sample = gaussian(data, 0.8, 1000);
  for (const bool fused : {true, !has_libtorch()}) {
    const Settings settings{{"epochs", 5}, {"fused", fused}};
    EXPECT_EQ(Lab(7, 1).estimate("mine", sample.secret, sample.data, settings).value,
              Lab(7, 3).estimate("mine", sample.data, sample.secret, settings).value);
  }
}

TEST(Mine, LibTorchAndTheFusedKernelsTrainAlike) {
  if (!has_libtorch()) GTEST_SKIP() << "built without LibTorch";
  Lab data;
  const Sample sample = gaussian(data, 0.8, 2000);
  const auto value = [&](bool fused) {
    return Lab(7)
        .estimate("mine", sample.secret, sample.data, {{"epochs", 10}, {"fused", fused}})
        .value;
  };
  EXPECT_GT(value(false), 0.3);
  EXPECT_NEAR(value(true), value(false), 1e-3);
}

TEST(Mine, RanksUndoAMonotoneMap) {
  Lab data;
  const Sample sample = gaussian(data, 0.8, 1000);
  std::vector<double> bent = values_of(sample.data[0]);
  for (double& value : bent) value = std::exp(5 * value);
  const Settings settings{{"epochs", 5}, {"preprocess", "rank"}, {"interval", false}};
  const Estimate estimate = Lab(7).estimate("mine", sample.secret, numbers({bent}), settings);
  EXPECT_EQ(estimate.value, Lab(7).estimate("mine", sample.secret, sample.data, settings).value);
  EXPECT_EQ(estimate.interval, Interval::none);

  data.estimate("mine", sample.secret, numbers({bent}), {{"epochs", 1}, {"preprocess", "none"}});
  EXPECT_TRUE(data.warned("far from unit scale"));
}

TEST(Mine, SkipsTooFewRows) {
  Lab lab;
  const Sample enough = gaussian(lab, 0.8, 20);
  EXPECT_TRUE(std::isfinite(lab.estimate("mine", enough.secret, enough.data, {{"folds", 2}}).high));
  const Sample few = gaussian(lab, 0.8, 19);
  EXPECT_TRUE(contains(error_of<Skipped>([&] { lab.estimate("mine", few.secret, few.data); }),
                       "at least 20 rows"));
}

// The references count each value as a category, with the Miller-Madow correction.
TEST(Mine, IsRightOnTheCensusTablesIntegerColumns) {
  const auto file = census_file();
  if (!file) GTEST_SKIP() << "set LEAKLAB_CENSUS to the UCI Adult table";
  const auto value = [&](const std::string& a, const std::string& b) {
    Lab lab;
    const Source table = lab.source(
        "table", {{"path", file->string()}, {"secret", std::vector{a}}, {"data", std::vector{b}}});
    const Sample sample = table.draw(table.population(lab.context()), lab.context());
    return lab.estimate("mine", sample.secret, sample.data).value;
  };
  EXPECT_NEAR(value("sex", "hours-per-week"), 0.0388, 0.015);
  EXPECT_NEAR(value("sex", "age"), 0.0078, 0.015);
  EXPECT_NEAR(value("income", "age"), 0.0678, 0.015);
}

TEST(Mine, CudaWorksOrSaysWhyNot) {
  Lab lab;
  const Sample sample = gaussian(lab, 0.8, 2000);
  try {
    EXPECT_NEAR(lab.estimate("mine", sample.secret, sample.data, {{"device", "cuda"}}).value,
                truth(0.8), tolerance(standard_error(0.8, 2000)));
  } catch (const BadInput& error) {
    EXPECT_TRUE(contains(error.what(), "Use device = \"cpu\"")) << error.what();
  }
}

}  // namespace
}  // namespace leaklab::test
