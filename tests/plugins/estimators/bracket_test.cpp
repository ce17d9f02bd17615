#include <gtest/gtest.h>

#include <numbers>

#include "bracket/exponentials.hpp"
#include "support/lab.hpp"
#include "support/population.hpp"

namespace leaklab::test {
namespace {

using Matrix = std::vector<std::vector<double>>;
constexpr double infinity = std::numeric_limits<double>::infinity();
const Settings flipped_bit{{"joint", Matrix{{0.45, 0.05}, {0.05, 0.45}}}};

// A drawn cell. Its brackets miss about as rarely as four standard errors do.
struct Chain {
  Chain(Lab& host, Source from, Sample rows, Mechanism through)
      : lab(host), source(std::move(from)), sample(std::move(rows)), noise(std::move(through)) {
    noise.prepare(sample.data, lab.context());
    release = noise.apply(sample.data, lab.context());
  }
  Chain(Lab& host, const Source& from, std::size_t rows, Mechanism through)
      : Chain(host, from, from.draw(rows, host.context()), std::move(through)) {}

  Estimate bracket(Quantity quantity, double confidence = 0.9999) const {
    return lab.estimator("bracket", {{"confidence", confidence}})
        .estimate({sample.secret, sample.data, release, {}, source, noise}, quantity,
                  lab.context());
  }
  Estimate leakage() const { return bracket(Quantity::leakage); }
  Estimate utility() const { return bracket(Quantity::utility); }

  Lab& lab;
  Source source;
  Sample sample;
  Mechanism noise;
  Frame release;
};

testing::AssertionResult holds(const Estimate& estimate, double truth, double width,
                               double rounding = 1e-6) {
  const bool good = estimate.interval == Interval::bound && estimate.low <= truth + rounding &&
                    truth - rounding <= estimate.high && estimate.high - estimate.low <= width;
  return testing::AssertionResult(good)
         << "[" << estimate.low << ", " << estimate.high << "] for " << truth;
}

struct Identity {
  static void apply(FrameView data, const FrameBuilder& release, Context&) { release.copy(data); }
  static void log_density(FrameView data, FrameView release, std::span<double> out, Context&) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = release[0][i / data.rows()] == data[0][i % data.rows()] ? 0 : -infinity;
    }
  }
};

Mechanism identity() { return make_object<Mechanism>(std::make_unique<Identity>()); }

TEST(Bracket, VectorisedExponentialsMatchThePlainOnes) {
  Random random(1);
  for (std::size_t size = 1; size < 70; ++size) {
    std::vector<double> logs(size);
    std::vector<double> weights(size);
    for (double& value : logs)
      value = random.below(4) == 0 ? -infinity : 30 * random.normal() - 1e9;
    for (double& value : weights) value = random.uniform(0, 5);
    std::vector<float> fast(size);
    std::vector<float> plain(size);
    EXPECT_EQ(bracket::scaled_exponentials(logs, weights.data(), -infinity, fast.data()),
              bracket::plain_scaled_exponentials(logs, weights.data(), -infinity, plain.data()));
    for (std::size_t i = 0; i < size; ++i) {
      // Rounding the exponent to single precision costs 2⁻²⁴ of its size.
      const double error = 0x1p-22 + 0x1p-24 * std::abs(std::log(plain[i] + 1e-40));
      ASSERT_NEAR(fast[i], plain[i], std::exp(-80) + error * plain[i]);
    }
    EXPECT_NEAR(bracket::sum_of(fast), std::accumulate(plain.begin(), plain.end(), 0.0), 1e-5);
  }
}

TEST(Bracket, HoldsTheQuadratureValuesOfEachNoise) {
  struct Case {
    const char* noise;
    const char* parameter;
    double size, leakage, utility;
  };
  for (const Case& known : {Case{"gaussian", "sigma", 0.5, 0.358720, 0.804719},
                            Case{"gaussian", "sigma", 1, 0.192831, 0.346574},
                            Case{"laplace", "scale", 0.5, 0.286930, 0.620010},
                            Case{"laplace", "scale", 1, 0.140072, 0.258848},
                            Case{"uniform", "half_width", 0.5, 0.446777, 1.458959},
                            Case{"uniform", "half_width", 1, 0.329050, 0.869502}}) {
    Lab lab;
    const Chain chain(lab, lab.source("gaussian", {{"rho", 0.8}}), 30000,
                      lab.mechanism(known.noise, {{known.parameter, known.size}}));
    EXPECT_TRUE(holds(chain.leakage(), known.leakage, 0.06)) << known.noise;
    EXPECT_TRUE(holds(chain.utility(), known.utility, 0.06)) << known.noise;
    EXPECT_TRUE(lab.recorder().warnings.empty());
  }
}

TEST(Bracket, IsNarrowEvenUnderLittleNoise) {
  Lab lab;
  const Chain chain(lab, lab.source("gaussian", {{"rho", 0.97}}), 100000,
                    lab.mechanism("gaussian", {{"sigma", 0.1117}}));
  for (const Quantity quantity : {Quantity::leakage, Quantity::utility}) {
    const Estimate usual = chain.bracket(quantity, 0.95);
    EXPECT_LT(usual.high - usual.low, 0.02);
  }
  EXPECT_TRUE(holds(chain.leakage(), 1.324691, 0.04));
  EXPECT_TRUE(holds(chain.utility(), 2.198138, 0.04));
}

TEST(Bracket, HoldsTheLeakageOfTheSign) {
  Lab lab;
  const Chain chain(lab, lab.source("sign"), 30000,
                    lab.mechanism("gaussian", {{"sigma", std::sqrt(0.2)}}));
  EXPECT_TRUE(holds(chain.leakage(), 0.658734, 0.02));
}

TEST(Bracket, HoldsTheLeakageOfACategoricalSecretFromASample) {
  Lab lab;
  const Settings law{{"joint", Matrix{{0.5, 0}, {0, 0.5}}}, {"values", std::vector{-1.0, 1.0}}};
  const Chain normal(lab, lab.source("discrete", law), 30000,
                     lab.mechanism("gaussian", {{"sigma", std::sqrt(0.2)}}));
  EXPECT_TRUE(holds(normal.leakage(), 0.658734, 0.02));
  // Half of the releases show the bit, and the others nothing.
  const Chain bounded(lab, lab.source("discrete", law), 30000,
                      lab.mechanism("uniform", {{"half_width", 2.0}}));
  EXPECT_TRUE(holds(bounded.leakage(), std::numbers::ln2 / 2, 0.02));
  EXPECT_NEAR(lab.metric("person_p95").value, std::numbers::ln2, 4 / std::sqrt(30000));
}

TEST(Bracket, WidensAndDoesNotLieWhenUtilityIsLarge) {
  for (const auto& [noise, parameter] :
       {std::pair{"gaussian", "sigma"}, {"uniform", "half_width"}}) {
    Lab lab;
    const Chain chain(lab, lab.source("gaussian", {{"rho", 0.8}, {"dim", 4}}), 2000,
                      lab.mechanism(noise, {{parameter, 0.01}}));
    // So little noise leaves I(X;Y) = h(X) - h(noise), to within 10⁻³.
    const double entropy = 0.5 * std::log(2 * std::numbers::pi * std::numbers::e);
    const double of_noise = noise[0] == 'g' ? entropy + std::log(0.01) : std::log(0.02);
    const Estimate utility = chain.utility();
    EXPECT_TRUE(holds(utility, 4 * (entropy - of_noise), 30, 1e-3));
    EXPECT_LE(utility.low, std::log(2000));
    EXPECT_TRUE(lab.warned("wide"));
    EXPECT_TRUE(holds(chain.leakage(), 4 * 0.510826, 4 * 0.510827, 1e-3));
  }
}

TEST(Bracket, SumsDiscreteChainsExactly) {
  Lab lab;
  const Chain chain(lab, lab.source("discrete", flipped_bit), 100,
                    lab.mechanism("randomized_response", {{"epsilon", 1.0}}));
  EXPECT_TRUE(holds(chain.leakage(), 0.069985, 1e-9));
  EXPECT_TRUE(holds(chain.utility(), 0.110944, 1e-9));
  const double keep = 1 / (1 + std::exp(-1));
  EXPECT_NEAR(lab.metric("person_max").value, std::log(2 * (0.9 * keep + 0.1 * (1 - keep))), 1e-12);
}

TEST(Bracket, ShowsTheFewWhoseSecretIsGivenAway) {
  // 100 rows, half of each secret. One row of each has data that no other has.
  std::vector<double> secret(100);
  std::vector<double> data(100);
  for (std::size_t row = 0; row < 100; ++row) secret[row] = static_cast<double>(row % 2);
  data[0] = 1;
  data[1] = 2;
  Lab lab;
  const Chain chain(lab, whole_population(100), {categories(secret), numbers({data}), {}},
                    identity());
  EXPECT_TRUE(holds(chain.leakage(), 0.02 * std::numbers::ln2, 1e-9));
  EXPECT_NEAR(lab.metric("person_p95").value, 0, 1e-12);
  EXPECT_NEAR(lab.metric("person_p99").value, std::numbers::ln2, 1e-12);
  EXPECT_EQ(lab.metric("person_max").unit, "nats");
}

TEST(Bracket, DoesNotTakeUniformNoiseOfWidthOneForNoNoise) {
  Lab lab;
  const Chain chain(lab, whole_population(2), {categories({0, 1}), numbers({{0, 0.25}}), {}},
                    lab.mechanism("uniform", {{"half_width", 0.5}}));
  EXPECT_TRUE(holds(chain.leakage(), std::numbers::ln2 / 4, 0.02));
  EXPECT_TRUE(holds(chain.utility(), std::numbers::ln2 / 4, 0.02));
}

TEST(Bracket, CapsRealDataReleasedAsTheyAre) {
  Lab lab;
  const Chain chain(lab, lab.source("gaussian", {{"rho", 0.8}}), 1000, identity());
  EXPECT_NEAR(chain.leakage().high, 0.510826, 1e-6);
  const Estimate utility = chain.utility();
  EXPECT_EQ(utility.high, infinity);
  EXPECT_EQ(utility.side, Side::lower);
  EXPECT_GT(utility.low, std::log(100));
  EXPECT_TRUE(lab.warned("no finite upper bound"));
}

TEST(Bracket, IsLooseButValidForAContinuousSecretThatCannotBeRedrawn) {
  Lab lab;
  const Chain chain(lab, Source{}, lab.source("gaussian").draw(20000, lab.context()),
                    lab.mechanism("gaussian", {{"sigma", 1.0}}));
  const Estimate leakage = chain.leakage();
  EXPECT_TRUE(holds(leakage, 0.192831, 0.22));
  EXPECT_NEAR(leakage.high, 0.346574, 0.04);
  EXPECT_TRUE(contains(lab.recorder().notes.at(0), "secret_bins"));
}

TEST(Bracket, HoldsTheCensusValuesUnderTheTablesOwnLaw) {
  if (!census_file()) GTEST_SKIP() << "the census table is not here";
  for (const auto& [scale, truth] :
       {std::pair{1.0, 0.0436}, {3, 0.0317}, {10, 0.0144}, {30, 0.0034}}) {
    Lab lab;
    const Chain chain(lab, whole_population(32561),
                      {census_columns({"sex"}), census_columns({"age", "hours-per-week"}), {}},
                      lab.mechanism("laplace", {{"scale", scale}}));
    EXPECT_TRUE(holds(chain.leakage(), truth, 0.005, 5e-5));
  }
}

TEST(Bracket, DoesNotDependOnThreads) {
  const auto run = [](std::size_t threads) {
    Lab lab(7, threads);
    const Estimate found =
        Chain(lab, lab.source("gaussian"), 3000, lab.mechanism("laplace")).leakage();
    return std::pair{found.low, found.high};
  };
  EXPECT_EQ(run(1), run(3));
}

TEST(Bracket, SkipsWhatItCannotBound) {
  struct Opaque {
    static void apply(FrameView data, const FrameBuilder& out, Context&) { out.copy(data); }
  };
  Lab lab;
  const Source source = lab.source("gaussian");
  const auto opaque = make_object<Mechanism>(std::make_unique<Opaque>());
  EXPECT_THROW(Chain(lab, source, 100, opaque).leakage(), Skipped);
  EXPECT_THROW(Chain(lab, source, 10, lab.mechanism("laplace")).leakage(), Skipped);
}

}  // namespace
}  // namespace leaklab::test
