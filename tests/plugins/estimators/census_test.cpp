// Values on the UCI Adult table, from scikit-learn's plug-in with the Miller-Madow correction.
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "laws.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

class Census : public testing::Test {
 protected:
  void SetUp() override {
    const auto file = census_file();
    if (!file) GTEST_SKIP() << "set LEAKLAB_CENSUS to the UCI Adult table";
    std::ostringstream text;
    text << std::ifstream(*file).rdbuf();
    rows_ = parse_csv(text.str());
  }

  Frame column(const std::string& name) const {
    const bool numeric = name == "age" || name == "hours-per-week";
    std::map<std::string, double> code_of;
    Numbers values;
    for (const Row& row : rows_) {
      const std::string& cell = row.at(name);
      values.push_back(numeric ? std::stod(cell)
                               : code_of.emplace(cell, code_of.size()).first->second);
    }
    return numeric ? numbers({values}) : categories(values);
  }

  double estimate(const std::string& estimator, const std::string& a, const std::string& b) {
    return lab_.estimate(estimator, column(a), column(b)).value;
  }

  Lab lab_;
  std::vector<Row> rows_;
};

TEST_F(Census, HistogramGivesTheCorrectedPlugIn) {
  EXPECT_NEAR(estimate("histogram", "sex", "income"), 0.025750, 1e-6);
  EXPECT_NEAR(estimate("histogram", "sex", "relationship"), 0.273070, 1e-6);
  EXPECT_NEAR(estimate("histogram", "education", "income"), 0.064657, 1e-6);
  EXPECT_NEAR(estimate("histogram", "sex", "race"), 0.006561, 1e-6);
  EXPECT_NEAR(estimate("histogram", "sex", "hours-per-week"), 0.0388, 1e-4);
  EXPECT_TRUE(lab_.recorder().warnings.empty());
}

TEST_F(Census, KsgIsRightOnIntegerColumns) {
  EXPECT_NEAR(estimate("ksg", "sex", "hours-per-week"), 0.0388, 0.01);
  EXPECT_NEAR(estimate("ksg", "sex", "age"), 0.0078, 0.01);
  EXPECT_NEAR(estimate("ksg", "income", "age"), 0.0678, 0.01);
  EXPECT_TRUE(lab_.recorder().warnings.empty());
}

TEST_F(Census, AutoCountsCategoriesAndIntegers) {
  EXPECT_NEAR(estimate("auto", "sex", "relationship"), 0.273070, 1e-6);
  EXPECT_NEAR(estimate("auto", "education", "income"), 0.064657, 1e-6);
  EXPECT_NEAR(estimate("auto", "sex", "hours-per-week"), 0.0388, 1e-4);
  EXPECT_NEAR(estimate("auto", "income", "age"), 0.0678, 1e-4);
  EXPECT_TRUE(lab_.recorder().warnings.empty());
}

TEST_F(Census, GaussianGivesTheFormulaLessItsBias) {
  EXPECT_NEAR(estimate("gaussian", "age", "hours-per-week"), 0.00237 - 0.5 / 32561, 5e-6);
}

}  // namespace
}  // namespace leaklab::test
