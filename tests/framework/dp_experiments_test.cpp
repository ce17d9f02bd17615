// The specs in experiments/dp/ show what their headers say.
#include <gtest/gtest.h>

#include <cmath>

#include "support/statistics.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

struct DpExperiments : testing::Test {
  void run(const std::string& name) {
    const std::string spec = source_dir() / "experiments/dp" / (name + ".toml");
    const Outcome outcome = folder.leaklab({"run", spec, "--out", name + ".h5"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    rows = folder.exported(name + ".h5");
  }

  // Of the row in which `key` is `setting`, if a key is given.
  double number(const std::string& metric, const std::string& key = "", double setting = 0,
                const std::string& column = "value") const {
    for (const Row& row : rows) {
      if (row.at("metric") != metric) continue;
      if (key.empty() || std::stod(row.at(key)) == setting) return std::stod(row.at(column));
    }
    return NAN;
  }

  Workspace folder;
  std::vector<Row> rows;
};

TEST_F(DpExperiments, ExactAndBoundedAnswersGiveThePersonAway) {
  run("1-differencing");
  EXPECT_EQ(number("accuracy"), 1);
  run("2-bounded-noise");
  EXPECT_NEAR(number("leakage", "", 0, "truth"), std::log(2) / 7, 1e-9);
  EXPECT_EQ(number("violated"), 1);
}

TEST_F(DpExperiments, EpsilonTradesErrorAgainstTheAttackersSuccess) {
  run("4-choosing-epsilon");
  const std::string key = "mechanism.epsilon";
  for (const auto& [epsilon, variance, error, success, nats] :
       std::vector<std::array<double, 5>>{{0.1, 199.8334, 9.9834, 0.524979, 0.001248},
                                          {0.5, 7.8354, 1.9190, 0.622459, 0.030300},
                                          {1, 1.8413, 0.8509, 0.731059, 0.110944},
                                          {2, 0.3620, 0.2757, 0.880797, 0.327813}}) {
    EXPECT_NEAR(number("absolute_error", key, epsilon), error,
                tolerance(std::sqrt((variance - error * error) / 40000)));
    // The attacker is scored on a quarter of the rows.
    EXPECT_NEAR(number("accuracy", key, epsilon), success, tolerance_of_share(success, 10000));
    EXPECT_NEAR(number("leakage", key, epsilon, "truth"), nats, 1e-6);
  }
}

TEST_F(DpExperiments, OneAnswerKeepsItsEpsilonAndSeveralAddUp) {
  run("3-geometric");
  EXPECT_NEAR(number("epsilon_exact", "mechanism.epsilon", 2), 2, 1e-9);
  run("5-composition");
  for (const int answers : {1, 2, 4}) {
    EXPECT_NEAR(number("epsilon_exact", "source.answers", answers), 0.5 * answers, 1e-9);
    EXPECT_EQ(number("violated", "source.answers", answers), answers > 1);
  }
  run("6-private-mean");
  EXPECT_NEAR(number("absolute_error", "mechanism.epsilon", 1), 100,
              tolerance(100 / std::sqrt(200000)));
}

}  // namespace
}  // namespace leaklab::test
