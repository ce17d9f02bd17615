#include <cmath>

#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

std::string tuned(const std::string& source, const std::string& mechanism,
                  const std::string& tune) {
  return "samples = 20000\n[source]\n" + source + "\n[[mechanism]]\nuse = '" + mechanism +
         "'\ntune = { " + tune + " }\n[estimator]\nuse = 'gaussian'\n";
}

const std::string normal = "use = 'gaussian'\nrho = 0.97";

TEST(Tuning, FindsTheNoiseThatMeetsALeakageBudget) {
  const Workspace folder;
  ASSERT_TRUE(
      ended(run_spec(folder, tuned(normal, "gaussian", "parameter = 'sigma', max_leakage = 0.5")),
            0, {"Frontier", "upper bound"}));
  const Row row = timeless(folder).at(0);
  EXPECT_EQ(row.at("mechanism.budget"), "met");
  EXPECT_EQ(row.at("mechanism.max_leakage"), "0.5");
  // The least that will do is 0.6989. At 20,000 rows the bracket is under 0.045 nats wide, and
  // leakage falls by 0.82 nats for each unit of sigma there.
  EXPECT_GE(std::stod(row.at("mechanism.sigma")), 0.6989);
  EXPECT_LE(std::stod(row.at("mechanism.sigma")), 0.6989 + (0.045 / 0.82));
}

TEST(Tuning, WorksOnAParameterThatRaisesLeakageAndInBits) {
  const Workspace folder;
  folder.write("people.csv", people_csv(8000));
  ASSERT_TRUE(ended(run_spec(folder, "unit = 'bits'\n" + people_source("['job']") +
                                         "[mechanism]\nuse = 'randomized_response'\n"
                                         "tune = { parameter = 'epsilon', max_leakage = 0.1 }\n"
                                         "[estimator]\nuse = 'bracket'\n"),
                    0));
  const Row row = timeless(folder).at(0);
  EXPECT_EQ(row.at("mechanism.budget"), "met");
  EXPECT_LE(std::stod(row.at("high")), 0.1);
  EXPECT_GT(std::stod(row.at("high")), 0.07);
}

TEST(Tuning, OnlyABoundMarksABudgetMet) {
  const Workspace folder;
  ASSERT_TRUE(ended(
      run_spec(folder,
               tuned(normal, "laplace", "parameter = 'scale', max_leakage = 0.5, by = 'gaussian'")),
      0, {"unverified"}));
  EXPECT_EQ(timeless(folder).at(0).at("mechanism.budget"), "unverified");
}

TEST(Tuning, SpendsADistortionBudget) {
  const Workspace folder;
  ASSERT_TRUE(ended(
      run_spec(folder, tuned(normal, "gaussian", "parameter = 'sigma', max_distortion = 0.25")),
      0));
  const double squared = std::pow(std::stod(timeless(folder).at(0).at("mechanism.sigma")), 2);
  EXPECT_LE(squared, 0.25);
  // Less the upper end's own distance from the mean, and its error.
  EXPECT_GT(squared, 0.25 - (2 * tolerance(0.25 * std::sqrt(2.0 / 20000))));
}

TEST(Tuning, ReportsABudgetThatCannotBeMet) {
  const Workspace folder;
  EXPECT_TRUE(ended(
      run_spec(folder, tuned(normal, "gaussian",
                             "parameter = 'sigma', max_leakage = 0.1, to = 1.5, by = 'gaussian'")),
      1, {"cannot be met"}));
  const Row row = timeless(folder).at(0);
  EXPECT_EQ(row.at("mechanism.budget"), "not met");
  EXPECT_EQ(row.at("value"), "");
}

TEST(Tuning, TheFrontierNamesTheNoiseThatKeepsMost) {
  const Workspace folder;
  // At 0.5 nats uniform noise keeps 0.66 nats, and Gaussian noise 0.56.
  const Outcome outcome = run_spec(folder, "samples = 5000\n[source]\n" + normal +
                                               "\n[[mechanism]]\nuse = 'gaussian'\nsigma = [0.3, "
                                               "0.75, 2]\n[[mechanism]]\nuse = 'uniform'\n"
                                               "half_width = 1.45\n[estimator]\nuse = 'bracket'\n");
  ASSERT_TRUE(ended(outcome, 0));
  const std::string text = folder.leaklab({"compare", "out.h5", "--budgets", "0.001,0.55"}).out;
  const std::string frontier = text.substr(text.find("Frontier"));
  EXPECT_TRUE(contains(frontier, "0.001   none fits")) << frontier;
  EXPECT_TRUE(contains(frontier, "0.55    uniform")) << frontier;
}

}  // namespace
}  // namespace leaklab::test
