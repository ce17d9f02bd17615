#include "evidence/evidence.hpp"

#include <gtest/gtest.h>
#include <leaklab/random.hpp>

#include "evidence/words.hpp"

namespace leaklab::host {
namespace {

using enum Evidence::Kind;

Estimate figure(Evidence::Kind kind, double low, double high, double confidence = 0.95) {
  return {(low + high) / 2, low, high, Interval::bound, Side::none, {kind, confidence}};
}

Estimate random_figure(Random& random) {
  const double low = random.uniform();
  return figure(static_cast<Evidence::Kind>(random.below(5)), low, low + random.uniform());
}

TEST(Verdict, OnlyAnUpperBoundMeetsAndOnlyALowerBoundRefutes) {
  EXPECT_EQ(verdict_on(figure(upper_bound, 0.1, 0.2), 0.2), Verdict::met);
  EXPECT_EQ(verdict_on(figure(upper_bound, 0.1, 0.2), 0.15), Verdict::unverified);
  EXPECT_EQ(verdict_on(figure(upper_bound, 0.1, 0.2), 0.05), Verdict::not_met);
  EXPECT_EQ(verdict_on(figure(lower_bound, 0.1, 0.2), 9), Verdict::unverified);
  EXPECT_EQ(verdict_on(figure(lower_bound, 0.1, 0.2), 0.05), Verdict::not_met);
  for (const double limit : {0.05, 0.15, 9.0}) {
    EXPECT_EQ(verdict_on(figure(estimate, 0.1, 0.2), limit), Verdict::unverified);
    EXPECT_EQ(verdict_on(figure(upper_bound, unknown, unknown), limit), Verdict::unverified);
  }
}

TEST(Verdict, SeveralChecksAreMetExactlyIfEachIs) {
  Random random(1);
  std::size_t met = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector figures{random_figure(random), random_figure(random)};
    const double limit = 2 * random.uniform();
    const bool each = std::ranges::all_of(
        figures, [&](const Estimate& one) { return verdict_on(one, limit) == Verdict::met; });
    EXPECT_EQ(verdict_on(worst_of(figures), limit) == Verdict::met, each);
    met += each ? 1 : 0;
  }
  EXPECT_GT(met, 50);
}

TEST(Evidence, TheLeastOfSeveralBoundsCarriesAllTheirRisk) {
  const std::vector bounds{figure(upper_bound, 0, 0.3), figure(upper_bound, 0, 0.2, 0.99)};
  EXPECT_EQ(tightest_of(bounds).high, 0.2);
  EXPECT_NEAR(tightest_of(bounds).evidence.confidence, 0.94, 1e-12);
}

TEST(Evidence, WhatAPluginLeavesUnstatedIsTheLesserClaim) {
  const Subject table{"sex", true};
  EXPECT_EQ(evidence_text(completed({}, Interval::sampling, 1, table)),
            "estimate, for the population, for one row");
  EXPECT_EQ(evidence_text(completed({}, Interval::bound, 1, table)),
            "upper bound, at 95% confidence, under the table's own law, for one row");
  EXPECT_EQ(completed({}, Interval::bound, HUGE_VAL, table).kind, lower_bound);
  EXPECT_EQ(completed({exact}, Interval::bound, 0, {"sex", true, false}).kind, estimate);
}

TEST(Words, OnlyAnUpperBoundSaysThatEpsilonEquals) {
  EXPECT_EQ(epsilon_text("1", "0", proof_for(Evidence::Unit::row, "")), "epsilon = 1, delta = 0");
  for (const auto kind : {unstated, estimate, lower_bound}) {
    EXPECT_EQ(epsilon_text("1", "", {kind}).find('='), std::string::npos);
  }
}

}  // namespace
}  // namespace leaklab::host
