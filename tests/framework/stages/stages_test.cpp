#include <gtest/gtest.h>

#include <cmath>

#include "stages/chain.hpp"
#include "stages/checks.hpp"
#include "stages/search.hpp"
#include "support/lab.hpp"

namespace leaklab::test {
namespace {

using host::Search;

TEST(Chain, MultipliesDensitiesAndLeavesOtherColumnsAlone) {
  Lab lab;
  Frame data = numbers({{0, 1}, {5, 6}});
  data.add("c", {0, 1}, ColumnType::categorical, {"no", "yes"});
  const Mechanism both =
      host::chain({{lab.mechanism("randomized_response", {{"epsilon", std::log(3)}}), {"c"}},
                   {lab.mechanism("laplace", {{"scale", 2}}), {"x1"}}});
  both.prepare(data, lab.context());
  const Frame release = both.apply(data, lab.context());
  EXPECT_EQ(release.view().names(), data.view().names());
  EXPECT_EQ(values_of(release[1]), values_of(data[1]));

  std::vector<double> block(4);
  both.log_density(data, release, block, lab.context());
  const double kept = release[2][0] == 0 ? 0.75 : 0.25;
  EXPECT_NEAR(block[0], std::log(kept * std::exp(-std::abs(release[0][0]) / 2) / 4), 1e-6);
  EXPECT_EQ(block[1], -HUGE_VAL);
  EXPECT_FALSE(both.has(LEAKLAB_ABILITY_ADDITIVE));
}

TEST(Chain, StepsOnOneColumnApplyInTurnAndOfferNoDensity) {
  Lab lab;
  const auto shift = [&](double by) {
    return lab.mechanism("gaussian", {{"sigma", 1e-9}, {"mean", by}});
  };
  const Mechanism twice = host::chain({{shift(10), {}}, {shift(100), {"x2"}}});
  const Frame data = numbers({{1}, {2}});
  twice.prepare(data, lab.context());
  const Frame release = twice.apply(data, lab.context());
  EXPECT_NEAR(release[0][0], 11, 1e-6);
  EXPECT_NEAR(release[1][0], 112, 1e-6);
  EXPECT_FALSE(twice.has(LEAKLAB_ABILITY_DENSITY));
}

TEST(Chain, SavesWhatEachStepLearned) {
  Lab lab;
  const auto make = [&] {
    return host::chain({{lab.mechanism("laplace", {{"relative", true}}), {"x2"}}});
  };
  const Mechanism first = make();
  const Mechanism second = make();
  first.prepare(numbers({{1, 2, 3}, {10, 20, 30}}), lab.context());
  second.prepare(numbers({{1, 2, 3}, {1, 2, 3}}), lab.context());
  const double spread = first.noise(1, lab.context()).scale;
  EXPECT_NEAR(second.noise(1, lab.context()).scale, spread / 10, 1e-12);
  second.load(first.save(lab.context()), lab.context());
  EXPECT_EQ(second.noise(1, lab.context()).scale, spread);
  EXPECT_EQ(second.noise(0, lab.context()).family, Noise::Family::none);
}

TEST(Checks, AMonotoneCopyIsInfiniteOnlyIfItIsContinuous) {
  Random random(1);
  std::vector<double> x(200);
  std::vector<double> falling(200);
  std::vector<double> digits(200);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = random.normal();
    falling[i] = std::exp(-x[i]);
    digits[i] = static_cast<double>(random.below(20));
  }
  EXPECT_THROW(host::check_finite_information(numbers({digits, x}), numbers({falling})), Skipped);
  EXPECT_NO_THROW(host::check_finite_information(numbers({digits, x}), numbers({digits})));
  EXPECT_THROW(host::check_frame(numbers({{1, HUGE_VAL}}), 2, "it"), std::runtime_error);
}

TEST(Checks, ACopyIsFoundAmongColumnsThatStartAlike) {
  Random random(1);
  std::vector<std::vector<double>> sparse(5, std::vector<double>(100));
  for (auto& column : sparse) {
    for (std::size_t row = 30; row < column.size(); ++row) column[row] = random.normal();
  }
  std::vector<double> negated = sparse[3];
  for (double& value : negated) value = -value;
  const Frame data = numbers({sparse[0], sparse[1], sparse[3]});
  EXPECT_NO_THROW(host::check_finite_information(data, numbers({sparse[2], sparse[4]})));
  const std::string found = error_of<Skipped>(
      [&] { host::check_finite_information(data, numbers({sparse[2], negated}, "y")); });
  EXPECT_TRUE(found.ends_with(R"("y2" gives the continuous column "x3" exactly)")) << found;
}

TEST(Search, EndsJustWithinTheTargetOnAnyPowerLaw) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const double power = random.uniform(0.5, 3) * (trial % 2 == 0 ? 1 : -1);
    const double knee = std::exp(random.uniform(-8, 8));
    const double target = random.uniform(0.01, 0.9);
    const auto cost = [&](double value) { return 1 / (1 + std::pow(value / knee, power)); };
    const double found = Search(Parameter().positive(), 1, cost).solve(target).value_or(unknown);
    EXPECT_LE(cost(found), target) << trial;
    EXPECT_GE(cost(found), 0.99 * target) << trial;
  }
}

TEST(Search, HandlesWholeNumbersAndTargetsOutOfReach) {
  Parameter count;
  count.type = Value::Type::integer;
  count.at_least(1).at_most(1000);
  Search search(count, 5, [](double k) { return 1 / k; });
  EXPECT_EQ(search.solve(0.03), 34);
  EXPECT_EQ(search.solve(2), 1);
  EXPECT_EQ(search.solve(1e-4), std::nullopt);
  EXPECT_EQ(search.least_cost(), 1e-3);
}

}  // namespace
}  // namespace leaklab::test
