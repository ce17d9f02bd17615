// How findings are chosen, checked and turned into intervals.
#include <gtest/gtest.h>

#include <numbers>

#include "../estimators/laws.hpp"
#include "information/ellipse.hpp"
#include "information/factors.hpp"
#include "information/lines.hpp"

namespace leaklab::information {
namespace {

using test::drawn;
using test::mapped;
using test::normals;

constexpr std::size_t kRows = 1000;

Finding noisy(const char* method, double truth, double spread, Random& random) {
  return {.method = method,
          .terms = drawn(kRows, [&] { return truth + spread * random.normal(); })};
}

// The largest of twenty would be 1.87 standard errors high.
TEST(Choice, AmongEqualsDoesNotReadHigh) {
  Random random(1);
  const Folds folds(kRows, {});
  const double error = 1 / std::sqrt(real(kRows));
  const Line values = drawn(100, [&] {
    std::vector<Finding> findings;
    while (findings.size() < 20) {
      findings.push_back(noisy("", 1, 1, random));
      findings.back().noise = error;
    }
    return choose(findings, folds).value();
  });
  EXPECT_NEAR(mean(values), 1, error + test::tolerance_of_mean(values));
  EXPECT_LT(mean(values), 1 + 1.87 * error - test::tolerance_of_mean(values));
}

TEST(Choice, KeepsTheSimplerUnlessAnotherIsClearlyBetter) {
  Random random(2);
  const Folds folds(kRows, {});
  const Finding simple = noisy("simple", 1, 1, random);
  Finding flexible = simple;
  flexible.method = "flexible";
  flexible.correction = 0.002;
  EXPECT_EQ(choose(std::array{simple, flexible}, folds).method, "simple");
  flexible.correction = 0.1;
  EXPECT_NEAR(choose(std::array{simple, flexible}, folds).value(), simple.value() + 0.1, 1e-9);
  flexible.noise = 0.08;
  const Finding wary = choose(std::array{simple, flexible}, folds);
  EXPECT_EQ(wary.method, "simple");
  EXPECT_NEAR(wary.shortfall, 0.02, 1e-9);
}

TEST(Findings, RegainNothingWhereUnseenRowsShowNothing) {
  Finding blank{.terms = Terms(kRows, -0.01)};
  blank.regain(0.5, {});
  EXPECT_NEAR(blank.value(), 0, 1e-12);
  EXPECT_NEAR(blank.shortfall, 0.49, 1e-12);
  Finding clear{.terms = Terms(kRows, 1.0)};
  clear.regain(0.5, {});
  EXPECT_NEAR(clear.value(), 1.5, 1e-12);
}

TEST(Findings, AnOpenEndStopsAtTheEntropyOfADiscreteSide) {
  Finding found{.terms = Terms(kRows, 0.3)};
  found.leave_open("");
  EXPECT_TRUE(std::isinf(estimate_of(found, {}, HUGE_VAL).high));
  EXPECT_NEAR(estimate_of(found, {}, std::numbers::ln2).high, std::numbers::ln2, 1e-9);
}

// Normals that share 0.0019 nats have a correlation of only 1.95 standard errors on 1,000 rows.
TEST(Findings, ASampleThatShowsNothingStillAllowsAFaintDependence) {
  EXPECT_GT(estimate_of({.terms = Terms(kRows)}, {}, HUGE_VAL).high, 0.0019);
}

TEST(Folds, CoverEveryRowOnceAndSplitNoBlock) {
  Random random(3);
  for (int trial = 0; trial < 50; ++trial) {
    Blocks blocks{.count = 2 + random.below(12)};
    for (std::uint32_t block = 0; block < blocks.count; ++block) {
      blocks.of_row.insert(blocks.of_row.end(), 1 + random.below(40), block);
    }
    const Folds folds(blocks.of_row.size(), blocks);
    ASSERT_GE(folds.count(), 2U);
    std::size_t scored = 0;
    for (std::size_t fold = 0; fold < folds.count(); ++fold) {
      const Rows held = folds.held_out(fold);
      scored += held.size();
      ASSERT_EQ(held.size() + folds.others(fold).size(), folds.rows());
      for (const std::size_t row : folds.others(fold)) {
        ASSERT_TRUE(blocks.of_row[row] < blocks.of_row[held.front()] ||
                    blocks.of_row[row] > blocks.of_row[held.back()]);
      }
    }
    ASSERT_EQ(scored, folds.rows());
  }
}

TEST(Surprises, AverageToTheEntropy) {
  Random random(4);
  const Terms normal = surprises(normals(20'000, random));
  EXPECT_NEAR(mean(normal), (1 + std::log(2 * std::numbers::pi)) / 2,
              test::tolerance_of_mean(normal));
  const Terms exponential = surprises(drawn(20'000, [&] { return random.exponential(); }));
  EXPECT_NEAR(mean(exponential), 1, test::tolerance_of_mean(exponential));
}

Ellipse gaussian_fit(const std::vector<Line>& columns) {
  Matrix lines;
  for (const Line& column : columns) lines.append(standardised(column));
  return {lines, columns.size() / 2, second_moments(lines, Line(lines.columns(), 1.0))};
}

// The squares hold nothing new, but the Gaussian formula counts them again.
TEST(CheckedRatio, NeverCountsAFunctionOfAColumnAgain) {
  Random random(5);
  const Line a = normals(4000, random);
  for (const double rho : {0.8, 0.9999}) {
    const Line b = test::partner(a, rho, random);
    const double truth = test::gaussian_information(rho);
    const double allowed = test::tolerance(rho / std::sqrt(4000.0));
    const Checked plain = checked(gaussian_fit({a, b}));
    EXPECT_TRUE(plain.accepted);
    EXPECT_NEAR(mean(plain.terms), truth, allowed);
    const Ellipse doubled = gaussian_fit({a, mapped(a, square), b, mapped(b, square)});
    EXPECT_GT(doubled.gaussian_information(), 1.4 * truth);
    EXPECT_LT(mean(checked(doubled).terms), truth + allowed);
  }
}

TEST(Factors, AreAsManyAsTheColumnsShareHoweverUnevenTheNoise) {
  Random random(6);
  for (const std::size_t count : {0, 3}) {
    Matrix shared(count, kRows);
    Matrix loadings(300, count);
    for (Matrix* matrix : {&shared, &loadings}) {
      for (double& value : matrix->values()) value = random.normal();
    }
    Matrix lines = product(loadings, shared);
    for (std::size_t j = 0; j < lines.rows(); ++j) {
      const double noise = std::exp(random.normal());
      const Line own = mapped({lines[j].begin(), lines[j].end()},
                              [&](double x) { return x + noise * random.normal(); });
      std::ranges::copy(standardised(own), lines[j].begin());
    }
    EXPECT_EQ(factors_of(lines, random).scores.rows(), count);
  }
}

}  // namespace
}  // namespace leaklab::information
