#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

struct DpAudit : testing::Test {
  void audit(const std::string& name, const Settings& settings, std::size_t draws,
             const Settings& options = {}, const Settings& query = {}) {
    lab.recorder() = {};
    const Source source = lab.source("neighbours", query);
    const Sample sample = source.draw(2 * draws, lab.context());
    const Mechanism mechanism = lab.mechanism(name, settings);
    mechanism.prepare(sample.data, lab.context());
    const Frame release = mechanism.apply(sample.data, lab.context());
    lab.measure("dp_audit", options)
        .measure({sample.secret, sample.data, release, {}, source, mechanism}, lab.context());
  }

  double metric(const std::string& name) const { return lab.metric(name).value; }

  Lab lab;
};

TEST_F(DpAudit, ComesCloseToTheTrueEpsilonWithAMillionDraws) {
  for (const char* name : {"geometric", "laplace"}) {
    for (const double epsilon : {0.1, 0.5, 1.0}) {
      audit(name, {{"epsilon", epsilon}}, 1000000);
      EXPECT_GE(metric("epsilon_lower"), (epsilon == 0.1 ? 0.85 : 0.9) * epsilon) << name;
      EXPECT_EQ(metric("violated"), 0) << name << epsilon;
      EXPECT_NEAR(metric("epsilon_exact"), epsilon, 1e-9);
    }
  }
}

TEST_F(DpAudit, AccusesNoMoreOftenThanItsConfidenceAllows) {
  double accused = 0;
  for (int repeat = 0; repeat < 200; ++repeat) {
    audit("geometric", {}, 2000, {{"confidence", 0.8}});
    accused += metric("violated");
  }
  EXPECT_LE(accused / 200, 0.2);
}

TEST_F(DpAudit, DisjointOutputsGiveTheClopperPearsonLimitOfNoHits) {
  std::vector<double> sides(2000, 0);
  std::fill_n(sides.begin(), 1000, 1);
  const Frame secret = categories(sides);
  lab.measure("dp_audit", {{"delta", 0.25}}).measure({secret, {}, secret}, lab.context());
  const double limit = std::pow(0.025, 1.0 / 700);
  EXPECT_NEAR(metric("epsilon_lower"), std::log((limit - 0.25) / (1 - limit)), 1e-9);
  EXPECT_TRUE(contains(lab.recorder().notes.at(0), "event: c in {"));
  EXPECT_THROW(lab.metric("violated"), std::out_of_range);
}

TEST_F(DpAudit, BoundedNoiseHasNoEpsilonUnlessDeltaCoversItsEnds) {
  const Settings noise{{"integer", true}, {"half_width", 3}};
  audit("uniform", noise, 20000, {{"claim", 1}});
  EXPECT_EQ(metric("violated"), 1);
  EXPECT_EQ(metric("epsilon_exact"), HUGE_VAL);
  const Curve& law = lab.recorder().curves.at(0);
  EXPECT_EQ(law.x.front(), 997);
  EXPECT_NEAR(law.y.front(), 1.0 / 7, tolerance_of_share(1.0 / 7, 20000));
  EXPECT_EQ(law.y.back(), 0);
  audit("uniform", noise, 20000, {{"claim", 1}, {"delta", 0.15}});
  EXPECT_EQ(metric("violated"), 0);
  EXPECT_EQ(metric("epsilon_exact"), 0);
}

TEST_F(DpAudit, TheExactEpsilonOfGaussianNoiseDependsOnDelta) {
  audit("gaussian", {{"sigma", 3.730632}, {"delta", 1e-5}}, 5000);
  EXPECT_NEAR(metric("epsilon_exact"), 1, 1e-5);
  audit("discrete_gaussian", {{"epsilon", 2}, {"delta", 1e-7}}, 5000);
  EXPECT_NEAR(metric("epsilon_exact"), 2, 1e-6);
  audit("gaussian", {{"sigma", 3.730632}}, 5000);
  EXPECT_EQ(metric("epsilon_exact"), HUGE_VAL);
}

TEST_F(DpAudit, RepeatedAnswersAddUp) {
  audit("geometric", {{"epsilon", 0.5}}, 50000, {}, {{"answers", 4}});
  EXPECT_NEAR(metric("epsilon_exact"), 2, 1e-9);
  EXPECT_GT(metric("epsilon_lower"), 1.7);
  EXPECT_TRUE(lab.warned("4 apart"));
  EXPECT_EQ(metric("epsilon_claimed"), 2);
  EXPECT_EQ(metric("violated"), 0);
  // A claim that the spec makes is about the two inputs as they are.
  audit("geometric", {{"epsilon", 0.5}}, 5000, {{"claim", 0.5}}, {{"answers", 4}});
  EXPECT_EQ(metric("violated"), 1);
}

TEST_F(DpAudit, OnlyTheLowerBoundIsCalledABound) {
  audit("geometric", {}, 1000, {{"confidence", 0.9}});
  const Evidence evidence = lab.metric("epsilon_lower").evidence;
  EXPECT_EQ(evidence.kind, Evidence::Kind::lower_bound);
  EXPECT_EQ(evidence.confidence, 0.9);
  EXPECT_EQ(evidence.basis, Evidence::Basis::finite_sample);
  EXPECT_EQ(lab.metric("epsilon_exact").evidence.kind, Evidence::Kind::estimate);
}

TEST_F(DpAudit, SkipsASecretThatIsNoChoiceOfTwo) {
  const Frame three = categories({0, 1, 2});
  EXPECT_THROW(lab.measure("dp_audit").measure({three, three, three}, lab.context()), Skipped);
}

}  // namespace
}  // namespace leaklab::test
