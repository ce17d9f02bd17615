#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Matrix = std::vector<std::vector<double>>;
constexpr std::size_t rows = 20000;

TEST(GaussianSource, KnowsItsInformation) {
  Lab lab;
  EXPECT_NEAR(lab.source("gaussian", {{"rho", 0.8}}).information(lab.context()), 0.510826, 1e-6);
  EXPECT_NEAR(lab.source("gaussian", {{"rho", -0.8}, {"dim", 2}}).information(lab.context()),
              1.021651, 1e-6);
  // S has a multiple correlation of 0.9 with the two columns of X.
  const double part = 0.9 / std::sqrt(2);
  const Matrix covariance{{1, part, part}, {part, 1, 0}, {part, 0, 1}};
  EXPECT_NEAR(lab.source("gaussian", {{"covariance", covariance}}).information(lab.context()),
              -0.5 * std::log(0.19), 1e-12);
}

TEST(GaussianSource, CorrelatesOnlyPartners) {
  Lab lab;
  const Sample sample =
      lab.source("gaussian", {{"rho", 0.6}, {"dim", 2}}).draw(rows, lab.context());
  const double error = 1 / std::sqrt(rows);
  EXPECT_NEAR(correlation(sample.secret[1].values(), sample.data[1].values()), 0.6,
              tolerance((1 - 0.36) * error));
  EXPECT_NEAR(correlation(sample.secret[0].values(), sample.data[1].values()), 0, tolerance(error));
  EXPECT_NEAR(variance(sample.data[0].values()), 1, tolerance(std::sqrt(2) * error));
}

TEST(GaussianSource, DrawsDataGivenTheSecret) {
  Lab lab;
  const Source source = lab.source("gaussian", {{"covariance", Matrix{{4, 1}, {1, 1}}}});
  const Frame data = source.draw_given(numbers({std::vector(rows, 2.0)}), lab.context());
  EXPECT_NEAR(mean(data[0].values()), 0.5, tolerance_of_mean(data[0].values()));
  EXPECT_NEAR(variance(data[0].values()), 0.75, tolerance(0.75 * std::sqrt(2.0 / rows)));
}

TEST(GaussianSource, RefusesWhatIsNoCovariance) {
  Lab lab;
  for (const Matrix& matrix :
       {Matrix{{1, 2}, {2, 1}}, Matrix{{1, 0.5}, {0, 1}}, Matrix{{1, 0}, {0}}, Matrix{{1}}}) {
    EXPECT_THROW(lab.source("gaussian", {{"covariance", matrix}}), BadInput);
  }
}

}  // namespace
}  // namespace leaklab::test
