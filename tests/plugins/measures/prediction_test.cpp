#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/population.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

void predict(Lab& lab, FrameView release, FrameView target) {
  lab.measure("prediction").measure({.release = release, .target = target}, lab.context());
}

TEST(Prediction, GivesTheAreaOfTwoShiftedNormalsAndIgnoresAPublishedTarget) {
  constexpr std::size_t rows = 8000;
  Lab lab;
  std::vector<double> labels(rows);
  std::vector<double> seen(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    labels[row] = static_cast<double>(row % 2);
    seen[row] = labels[row] + lab.random().normal();
  }
  const Frame target = categories(labels);
  const Frame release = numbers({seen});
  predict(lab, side_by_side(release, target), target);
  const Metric& area = lab.metric("auc");
  const double error = 0.0105;  // Hanley and McNeil's, for 1000 rows of each class
  EXPECT_NEAR(area.value, 0.760250, tolerance(error));  // Φ(1 / √2)
  EXPECT_NEAR(area.high - area.value, 1.96 * error, 0.2 * error);
  EXPECT_NEAR(lab.metric("accuracy").value, 0.691462, tolerance_of_share(0.69, rows / 4));
}

TEST(Prediction, IsSkippedWithoutATarget) {
  Lab lab;
  EXPECT_THROW(predict(lab, numbers({std::vector(100, 0.0)}), {}), Skipped);
}

TEST(Prediction, PredictsIncomeInTheCensusAsWellAsScikitLearnsBoosting) {
  if (!census_file()) GTEST_SKIP() << "the census table is not here";
  Lab lab;
  predict(lab, census_data(), census_columns({"income"}));
  EXPECT_NEAR(lab.metric("auc").value, 0.927, tolerance(0.003));
}

}  // namespace
}  // namespace leaklab::test
