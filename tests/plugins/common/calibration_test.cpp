// What the additive mechanisms claim, against their own densities and published values.
#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Row = std::vector<double>;

Value bounds(const std::vector<Row>& ends) {
  Value table;
  for (std::size_t i = 0; i < ends.size(); ++i) table.set("x" + std::to_string(i + 1), ends[i]);
  return table;
}

struct Calibration : testing::Test {
  Mechanism prepared(const std::string& name, const Settings& settings, FrameView data) {
    const Mechanism mechanism = lab.mechanism(name, settings);
    mechanism.prepare(data, lab.context());
    return mechanism;
  }

  Claim claim(const std::string& name, const Settings& settings, FrameView data) {
    return prepared(name, settings, data).claim(lab.context());
  }

  // The delta between the two rows of `data`, summed over all the given outputs.
  double summed_delta(const Mechanism& mechanism, FrameView data, FrameView outputs,
                      double epsilon) {
    Row logs(2 * outputs.rows());
    mechanism.log_density(data, outputs, logs, lab.context());
    double delta = 0;
    double total = 0;
    for (std::size_t i = 0; i < logs.size(); i += 2) {
      delta += std::max(0.0, std::exp(logs[i]) - std::exp(epsilon + logs[i + 1]));
      total += std::exp(logs[i]);
    }
    EXPECT_NEAR(total, 1, 1e-9);
    return delta;
  }

  Lab lab;
  Frame pair = numbers({{0, 1}});
};

TEST_F(Calibration, GaussianSigmaIsTheAnalyticOne) {
  for (const auto& [epsilon, delta, sigma] : std::vector<std::array<double, 3>>{
           {0.5, 1e-5, 7.031827}, {1, 1e-5, 3.730632}, {4, 1e-6, 1.193519}}) {
    const Settings settings{{"epsilon", epsilon}, {"delta", delta}, {"sensitivity", 2}};
    EXPECT_NEAR(prepared("gaussian", settings, pair).noise(0, lab.context()).scale / 2, sigma,
                1e-6);
    EXPECT_NEAR(claim("gaussian", {{"sigma", sigma}, {"delta", delta}}, pair).epsilon, epsilon,
                1e-5);
  }
}

TEST_F(Calibration, LaplaceScaleIsSensitivityOverEpsilon) {
  const Mechanism mechanism = prepared("laplace", {{"epsilon", 0.5}, {"sensitivity", 3}}, pair);
  EXPECT_DOUBLE_EQ(mechanism.noise(0, lab.context()).scale, 6);
  const Claim made = mechanism.claim(lab.context());
  EXPECT_EQ(made.neighbours, Claim::Neighbours::l1);
  EXPECT_FALSE(made.exact);
  const Settings clamped{{"scale", 4}, {"bounds", bounds({{0, 10}, {-1, 1}})}};
  EXPECT_DOUBLE_EQ(claim("laplace", clamped, numbers({{0}, {0}})).epsilon, 3);
}

TEST_F(Calibration, DiscreteGaussianSpendsItsDeltaAndNoMore) {
  for (const auto& [epsilon, shift] :
       std::vector<std::array<double, 2>>{{8, 1}, {1, 1}, {0.01, 1}, {1, 5}, {0.5, 400}}) {
    const Frame data = numbers({{0, shift}});
    const Mechanism mechanism = prepared(
        "discrete_gaussian", {{"epsilon", epsilon}, {"delta", 1e-5}, {"sensitivity", shift}}, data);
    Row outputs(60001);
    std::iota(outputs.begin(), outputs.end(), -30000);
    const double delta = summed_delta(mechanism, data, numbers({outputs}), epsilon);
    EXPECT_LE(delta, 1e-5 * (1 + 1e-9)) << epsilon;
    EXPECT_GE(delta, 0.99e-5) << epsilon;
  }
}

TEST_F(Calibration, BoundsCoverAnyTwoRowsOfSeveralColumns) {
  const Frame data = numbers({{-1e9, 1e9}, {7, -7}});
  std::vector<Row> outputs(2);
  for (int first = -150; first <= 150; ++first) {
    for (int second = -150; second <= 150; ++second) {
      outputs[0].push_back(first);
      outputs[1].push_back(second);
    }
  }
  const std::pair<std::string, Value> limits{"bounds", bounds({{0, 3}, {-1, 1}})};
  const Mechanism pure = prepared("geometric", {{"epsilon", 2}, limits}, data);
  EXPECT_LT(summed_delta(pure, data, numbers(outputs), 2), 1e-12);
  EXPECT_GT(summed_delta(pure, data, numbers(outputs), 1.99), 1e-4);
  const Mechanism gaussian =
      prepared("gaussian", {{"epsilon", 2}, {"delta", 1e-4}, {"grid", 1}, limits}, data);
  EXPECT_LT(summed_delta(gaussian, data, numbers(outputs), 2), 1e-4);
  EXPECT_GT(summed_delta(gaussian, data, numbers(outputs), 1.6), 1e-4);
}

TEST_F(Calibration, EpsilonAndBoundsGiveClampedNoiseOnAStatedGrid) {
  const Frame data = numbers({Row(20000, 1e300)});
  const Mechanism mechanism =
      prepared("laplace", {{"epsilon", 1}, {"bounds", bounds({{17, 90}})}}, data);
  const Claim made = mechanism.claim(lab.context());
  EXPECT_TRUE(made.exact && !made.from_data && made.neighbours == Claim::Neighbours::any);
  EXPECT_EQ(made.grid, 0.1);
  EXPECT_FALSE(mechanism.has(LEAKLAB_ABILITY_ADDITIVE));
  Row errors;
  for (const double y : values_of(mechanism.apply(data, lab.context())[0])) {
    ASSERT_EQ(y, std::round(y * 10) / 10);
    errors.push_back(std::abs(y - 90));
  }
  EXPECT_NEAR(mean(errors), 73, tolerance_of_mean(errors));
}

TEST_F(Calibration, RoundingSeveralColumnsCannotBreakTheClaim) {
  const Frame data = numbers({{0.4, 0.6}, {0.4, 0.6}, {0.4, 0.6}});
  Row logs(2);
  prepared("geometric", {}, data).log_density(data, numbers({{0}, {0}, {0}}), logs, lab.context());
  EXPECT_NEAR(logs[0] - logs[1], 1, 1e-12);
}

TEST_F(Calibration, ClaimsSayWhatTheyLeaveOut) {
  const Frame kind = categories({0, 1});
  EXPECT_EQ(error_of<Skipped>([&] { claim("geometric", {}, side_by_side(pair, kind)); }),
            "column \"c\" passes untouched");
  EXPECT_TRUE(claim("laplace", {{"relative", true}}, pair).from_data);
  EXPECT_THROW(claim("uniform", {}, pair), Skipped);
  EXPECT_THROW(claim("gaussian", {}, pair), Skipped);
}

TEST_F(Calibration, ContradictionsAreRefused) {
  const std::vector<std::pair<std::string, Settings>> cases{
      {"laplace", {{"epsilon", 1}, {"scale", 1}}},
      {"laplace", {{"epsilon", 1}, {"relative", true}}},
      {"laplace", {{"grid", 1}}},
      {"gaussian", {{"epsilon", 1}}},
      {"uniform", {{"integer", true}, {"half_width", 1.5}}},
      {"geometric", {{"bounds", bounds({{1, 0}})}}},
      {"geometric", {{"bounds", bounds({{0, 0.1}})}}},
      {"geometric", {{"bounds", bounds({{0, 1}, {0, 1}})}}},
      {"geometric", {{"bounds", bounds({})}}},
      {"geometric", {{"bounds", bounds({{0, 1}})}, {"sensitivity", 1}}}};
  for (const auto& [name, settings] : cases) EXPECT_THROW(prepared(name, settings, pair), BadInput);
}

TEST_F(Calibration, IntegerUniformNoiseTakesEachValueEquallyOften) {
  const Frame data = numbers({Row(70000, 10)});
  const Mechanism mechanism = prepared("uniform", {{"integer", true}, {"half_width", 3}}, data);
  const Row release = values_of(mechanism.apply(data, lab.context())[0]);
  for (int value = 7; value <= 13; ++value) {
    EXPECT_NEAR(std::ranges::count(release, value) / 7e4, 1.0 / 7,
                tolerance_of_share(1.0 / 7, 70000));
  }
}

}  // namespace
}  // namespace leaklab::test
