// Each end of a bracket fails no more often than its evidence says. Part `bracket_errors` of the
// benchmarks has more laws and sizes.
#include <gtest/gtest.h>

#include <numbers>

#include "support/lab.hpp"
#include "support/population.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Joint = std::vector<std::vector<double>>;

struct BracketErrors : testing::Test {
  Source bit(double share) {
    return lab.source("discrete", {{"joint", Joint{{1 - share, 0}, {0, share}}},
                                   {"values", std::vector{-1.0, 1.0}}});
  }

  Estimate bracket(const Source& source, const Sample& sample, const Mechanism& noise,
                   const Settings& settings = {}, Quantity quantity = Quantity::leakage) {
    noise.prepare(sample.data, lab.context());
    const Frame release = noise.apply(sample.data, lab.context());
    return lab.estimator("bracket", settings)
        .estimate({sample.secret, sample.data, release, {}, source, noise}, quantity,
                  lab.context());
  }

  template <class Draw>
  static void expect_stated_errors(double truth, std::size_t draws, const Draw& draw) {
    double below = 0;
    double above = 0;
    double risk = 0;
    for (std::size_t i = 0; i < draws; ++i) {
      const Estimate found = draw();
      below += found.high < truth ? 1 : 0;
      above += found.low > truth ? 1 : 0;
      risk = (1 - found.evidence.confidence) / 2;
    }
    const double most = static_cast<double>(draws) * (risk + tolerance_of_share(risk, draws));
    EXPECT_LE(below, most);
    EXPECT_LE(above, most);
  }

  Lab lab;
};

// One draw in seven has no row with the secret. The noise is too small to hide it: I(S;Y) = H(S).
TEST_F(BracketErrors, ASecretThatNoRowHasIsAllowedFor) {
  const Source source = bit(0.01);
  const Mechanism noise = lab.mechanism("uniform", {{"half_width", 0.5}});
  const double entropy = -0.01 * std::log(0.01) - 0.99 * std::log(0.99);
  for (const double confidence : {0.95, 0.99375}) {
    expect_stated_errors(entropy, 1000, [&] {
      return bracket(source, source.draw(200, lab.context()), noise, {{"confidence", confidence}});
    });
  }
}

// The truth is by quadrature. Most draws lack the few releases that point to the wrong bit.
TEST_F(BracketErrors, RareMisleadingReleasesAreAllowedFor) {
  const Source source = bit(0.5);
  const Mechanism noise = lab.mechanism("gaussian", {{"sigma", 0.4}});
  for (const Quantity quantity : {Quantity::leakage, Quantity::utility}) {
    expect_stated_errors(0.675943, 1000, [&] {
      return bracket(source, source.draw(200, lab.context()), noise, {}, quantity);
    });
  }
}

// One release in 50 shows the bit, and the others nothing.
TEST_F(BracketErrors, TheBoundOnATableHoldsAtAnyConfidence) {
  const Sample table{categories({0, 1}), numbers({{-1, 1}}), {}};
  const Mechanism noise = lab.mechanism("uniform", {{"half_width", 50.0}});
  for (const double confidence : {0.5, 0.99375}) {
    expect_stated_errors(std::numbers::ln2 / 50, 300, [&] {
      return bracket(whole_population(2), table, noise,
                     {{"confidence", confidence}, {"effort", 0.01}});
    });
  }
}

TEST_F(BracketErrors, TheEvidenceNamesTheLawAndTheBasis) {
  const Source source = bit(0.5);
  const Sample few = source.draw(1000, lab.context());
  const Mechanism noise = lab.mechanism("laplace");
  const Settings quick{{"effort", 0.01}, {"confidence", 0.9}};

  const Evidence drawn = bracket(source, few, noise, quick).evidence;
  EXPECT_EQ(drawn.kind, Evidence::Kind::upper_bound);
  EXPECT_EQ(drawn.confidence, 0.9);
  EXPECT_EQ(drawn.law, Evidence::Law::source);
  EXPECT_EQ(drawn.basis, Evidence::Basis::asymptotic);

  const Evidence summed = bracket(whole_population(1000), few, noise, quick).evidence;
  EXPECT_EQ(summed.law, Evidence::Law::table);
  EXPECT_EQ(summed.basis, Evidence::Basis::finite_sample);
  EXPECT_TRUE(lab.recorder().notes.empty());

  // With too many different rows to sum over, one stands for several.
  Sample many = lab.source("gaussian").draw(3000, lab.context());
  many.secret = source.draw(3000, lab.context()).secret;
  const Evidence sampled = bracket(whole_population(5000), many, noise, quick).evidence;
  EXPECT_EQ(sampled.law, Evidence::Law::table);
  EXPECT_EQ(sampled.basis, Evidence::Basis::asymptotic);
  EXPECT_TRUE(contains(lab.recorder().notes.at(0), "these 3000 rows, of the table's 5000"));
}

}  // namespace
}  // namespace leaklab::test
