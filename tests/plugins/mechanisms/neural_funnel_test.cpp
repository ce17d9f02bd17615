#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "support/lab.hpp"
#include "support/libtorch.hpp"
#include "support/statistics.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

// A small network, for few steps: enough for what does not depend on the quality of the fit.
Settings hasty(Settings settings = {}) {
  for (const auto& usual : Settings{{"max_leakage", 0.1}, {"epochs", 4}, {"width", 8}}) {
    const auto same_key = [&](const auto& given) { return given.first == usual.first; };
    if (std::ranges::none_of(settings, same_key)) settings.push_back(usual);
  }
  return settings;
}

Mechanism fitted(Lab& lab, const Sample& sample, const Settings& settings) {
  Mechanism funnel = lab.mechanism("neural_funnel", settings);
  funnel.fit(sample.secret, sample.data, sample.target, lab.context());
  return funnel;
}

// The secret is a fair bit. `clue` gives it away, `size` and `kind` are independent of it, and the
// target is whether |size| is large, which no linear map of the data predicts.
Sample people(std::size_t rows, Random& random) {
  std::vector<double> secret, clue, size, kind, target;
  for (std::size_t i = 0; i < rows; ++i) {
    secret.push_back(static_cast<double>(random.below(2)));
    clue.push_back(2 * secret.back() + 0.5 * random.normal());
    size.push_back(std::round(50 + 10 * random.normal()));
    kind.push_back(static_cast<double>(random.below(3)));
    target.push_back(std::abs(size.back() - 50) > 6.5 ? 1 : 0);
  }
  Sample sample{categories(secret), numbers({clue}, "clue"), categories(target)};
  sample.data.add("size", size, ColumnType::integer);
  sample.data.add("kind", kind, ColumnType::categorical, {"a", "b", "c"});
  return sample;
}

// ln of the mean of p(y | x) over the rows x of `data`, for each row y of `release`.
std::vector<double> log_mixture(const Mechanism& funnel, FrameView data, FrameView release,
                                Lab& lab) {
  std::vector<double> block(data.rows() * release.rows());
  funnel.log_density(data, release, block, lab.context());
  std::vector<double> mixture(release.rows());
  for (std::size_t i = 0; i < block.size(); ++i) mixture[i / data.rows()] += std::exp(block[i]);
  for (double& value : mixture) value = std::log(value / static_cast<double>(data.rows()));
  return mixture;
}

// Terms whose mean is I(label;Y) under the rows' own law, for a label of 0 or 1.
std::vector<double> log_ratios(const Mechanism& funnel, FrameView data, FrameView label, Lab& lab) {
  std::vector<double> ratios;
  for (const double value : {0.0, 1.0}) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (label[0][row] == value) rows.push_back(row);
    }
    const Frame members = take_rows(data, rows);
    const Frame release = funnel.apply(members, lab.context());
    const auto given = log_mixture(funnel, members, release, lab);
    const auto overall = log_mixture(funnel, data, release, lab);
    for (std::size_t i = 0; i < rows.size(); ++i) ratios.push_back(given[i] - overall[i]);
  }
  return ratios;
}

struct Terms {
  std::vector<double> utility;
  std::vector<double> leakage;
};

// Their means are I(X;Y) and I(S;Y), for a source that can draw X given S.
Terms terms_of(const Mechanism& funnel, const Source& source, const Sample& fresh,
               const Frame& release, Lab& lab) {
  const auto overall = log_mixture(funnel, fresh.data, release, lab);
  std::vector<double> utility;
  std::vector<double> leakage;
  for (std::size_t row = 0; row < release.rows(); ++row) {
    const Frame y = slice_rows(release, row, 1);
    Frame alike = source.draw_given(take_rows(fresh.secret, std::vector<std::size_t>(500, row)),
                                    lab.context());
    utility.push_back(log_mixture(funnel, slice_rows(fresh.data, row, 1), y, lab)[0] -
                      overall[row]);
    leakage.push_back(log_mixture(funnel, alike, y, lab)[0] - overall[row]);
  }
  return {utility, leakage};
}

// X is two independent normals and S follows their sum. At 0.1 nats the best linear encoder keeps
// 1.8705 nats, and plain noise 0.2533.
TEST(NeuralFunnel, NearsTheBestLinearEncoderWithinItsBudget) {
  Lab lab;
  const double c = 0.9 / std::numbers::sqrt2;
  const std::vector<std::vector<double>> law{{1, c, c}, {c, 1, 0}, {c, 0, 1}};
  const Source source = lab.source("gaussian", {{"covariance", law}});
  const Mechanism funnel =
      fitted(lab, source.draw(10'000, lab.context()), {{"max_leakage", 0.1}, {"width", 32}});

  const Sample fresh = source.draw(2000, lab.context());
  const Frame release = funnel.apply(fresh.data, lab.context());
  ASSERT_EQ(release.columns(), 2U);
  for (const ColumnView column : release) {
    EXPECT_LT(variance(column.values()), 1 + 0.25 * 0.25 + tolerance(std::sqrt(2.0 / 2000)));
  }
  const auto [utility, leakage] = terms_of(funnel, source, fresh, release, lab);
  EXPECT_GT(mean(utility), 0.9 * 1.8705);
  EXPECT_LT(mean(leakage), 0.1);
  EXPECT_GT(mean(leakage), 0);
}

// With one normal column, plain noise that leaks L keeps -ln(1 - (1 - e^-2L) / rho^2) / 2.
TEST(NeuralFunnel, SettlesAndSpendsItsBudget) {
  struct Case {
    double rho;
    double budget;
    int epochs;  // 0 for the default
  };
  constexpr std::size_t kRows = 10'000;
  // The default margin, for terms of variance 1 on the held-out rows and in a later check.
  const double margin = 2.5 * (std::sqrt(1 / 0.3 + 1) + 0.8) / std::sqrt(double{kRows});
  for (const auto& [rho, budget, epochs] : {Case{0.97, 1.25, 50}, {0.9, 0.3, 0}}) {
    SCOPED_TRACE(budget);
    Lab lab;
    const Source source = lab.source("gaussian", {{"rho", rho}});
    const Mechanism funnel = fitted(lab, source.draw(kRows, lab.context()),
                                    {{"max_leakage", budget}, {"epochs", epochs}});
    const Sample fresh = source.draw(4000, lab.context());
    const auto [utility, leakage] =
        terms_of(funnel, source, fresh, funnel.apply(fresh.data, lab.context()), lab);
    const double plain = -std::log(1 + std::expm1(-2 * (budget - margin)) / (rho * rho)) / 2;
    EXPECT_GT(mean(utility), plain - tolerance_of_mean(utility));
    EXPECT_LT(mean(leakage), budget + tolerance_of_mean(leakage));

    // A curve that has collapsed is flat too, so its level counts as well.
    const std::span<const double> curve = lab.recorder().curves[0].y;
    const auto [least, most] = std::ranges::minmax(curve.last(curve.size() / 5));
    EXPECT_LT(most - least, 0.05);
    EXPECT_GT(least, plain - tolerance(1 / std::sqrt(0.3 * kRows)));
  }
}

TEST(NeuralFunnel, KeepsWhatPredictsTheTargetAndHidesTheSecret) {
  Lab lab;
  const Mechanism funnel =
      fitted(lab, people(4000, lab.random()),
             {{"max_leakage", 0.02}, {"keep", "target"}, {"width", 16}, {"batch", 256}});
  const Sample fresh = people(2000, lab.random());
  EXPECT_LT(mean(log_ratios(funnel, fresh.data, fresh.secret, lab)), 0.02);
  // The target is a function of the data, with an entropy of 0.69 nats.
  EXPECT_GT(mean(log_ratios(funnel, fresh.data, fresh.target, lab)), 0.6);

  std::vector<std::string> names;
  for (const Curve& curve : lab.recorder().curves) names.push_back(curve.name);
  EXPECT_EQ(names, (std::vector<std::string>{"utility", "leakage", "cross_entropy", "multiplier"}));
}

// One step leaves the encoder at its start, which releases the clue to the secret.
TEST(NeuralFunnel, EnforcesTheBudgetHoweverLittleItTrains) {
  for (const char* noise : {"gaussian", "laplace"}) {
    Lab lab;
    const Mechanism funnel = fitted(lab, people(3000, lab.random()),
                                    hasty({{"epochs", 1}, {"batch", 3000}, {"noise", noise}}));
    const Sample fresh = people(2000, lab.random());
    const double leakage = mean(log_ratios(funnel, fresh.data, fresh.secret, lab));
    EXPECT_LT(leakage, 0.1);
    EXPECT_GT(leakage, 0.02);
    EXPECT_TRUE(lab.warned("scaled down"));
    EXPECT_EQ(lab.metric("audited_leakage").evidence.kind, Evidence::Kind::estimate);
  }
}

TEST(NeuralFunnel, DensityIsTheLawOfItsRelease) {
  for (const char* noise : {"gaussian", "laplace"}) {
    Lab lab;
    const Sample sample = people(500, lab.random());
    const Mechanism funnel = fitted(
        lab, sample, hasty({{"outputs", 1}, {"sigma", 0.5}, {"mean", 3.0}, {"noise", noise}}));
    constexpr double kStep = 0.002;
    std::vector<double> grid;
    for (int i = -2000; i < 5000; ++i) grid.push_back(i * kStep);
    const auto log_density = log_mixture(funnel, sample.data.view().head(1), numbers({grid}), lab);
    double mass = 0;
    double centre = 0;
    double mass_below = 0;
    const Frame draws =
        funnel.apply(take_rows(sample.data, std::vector<std::size_t>(20'000, 0)), lab.context());
    const auto values = draws[0].values();
    const double cut = mean(values) - 0.3;
    for (std::size_t i = 0; i < grid.size(); ++i) {
      const double weight = kStep * std::exp(log_density[i]);
      mass += weight;
      centre += weight * grid[i];
      mass_below += grid[i] < cut ? weight : 0;
    }
    const auto below = std::ranges::count_if(values, [&](double value) { return value < cut; });
    EXPECT_NEAR(mass, 1, 1e-3);
    EXPECT_NEAR(mean(values), centre, tolerance_of_mean(values));
    EXPECT_NEAR(variance(values), 0.25, tolerance(0.25 * std::sqrt(5.0 / 20'000)));
    EXPECT_NEAR(static_cast<double>(below) / 20'000, mass_below,
                tolerance_of_share(mass_below, 20'000));
  }
}

TEST(NeuralFunnel, DecodesIntoTheDatasOwnColumns) {
  Lab lab;
  Sample sample = people(4000, lab.random());
  sample.data.add("year", std::vector<double>(4000, 1994), ColumnType::integer);
  const Mechanism funnel =
      fitted(lab, sample, {{"max_leakage", 0.05}, {"decode", true}, {"outputs", 2}, {"width", 16}});
  const Frame published = funnel.decode(funnel.apply(sample.data, lab.context()), lab.context());

  ASSERT_EQ(published.view().names(), sample.data.view().names());
  EXPECT_LT(std::abs(correlation(published[0].values(), sample.secret[0].values())), 0.35);
  EXPECT_EQ(published[1].type(), ColumnType::integer);
  EXPECT_EQ(published[1][0], std::round(published[1][0]));
  EXPECT_GT(correlation(published[1].values(), sample.data[1].values()), 0.8);
  EXPECT_EQ(published[2].levels(), sample.data[2].levels());
  EXPECT_GT(correlation(published[2].values(), sample.data[2].values()), 0.8);
  EXPECT_EQ(published[3][0], 1994);
  EXPECT_FALSE(lab.mechanism("neural_funnel", hasty()).has(LEAKLAB_ABILITY_DECODE));
}

TEST(NeuralFunnel, FitDoesNotDependOnThreads) {
  Random random(1);
  const Sample sample = people(3000, random);
  const auto saved = [&](std::size_t threads) {
    Lab lab(5, threads);
    return fitted(lab, sample, hasty()).save(lab.context());
  };
  EXPECT_TRUE(saved(1) == saved(3));
}

TEST(NeuralFunnel, TrainsOnLibTorchToo) {
  if (!has_libtorch()) GTEST_SKIP() << "built without LibTorch";
  Random random(1);
  const Sample sample = people(1000, random);
  const auto utility = [&](bool fused) {
    Lab lab(5);
    fitted(lab, sample, hasty({{"fused", fused}, {"epochs", 10}}));
    return lab.recorder().curves[0].y.back();
  };
  EXPECT_NEAR(utility(false), utility(true), 1e-2);
}

TEST(NeuralFunnel, ALoadedFitReleasesTheSame) {
  Lab lab;
  const Sample sample = people(500, lab.random());
  const Settings settings = hasty({{"keep", "target"}, {"decode", true}});
  const Mechanism original = fitted(lab, sample, settings);
  const Mechanism loaded = lab.mechanism("neural_funnel", settings);
  loaded.load(original.save(lab.context()), lab.context());
  const auto published = [&](const Mechanism& funnel) {
    Lab same(9);
    return values_of(funnel.decode(funnel.apply(sample.data, same.context()), same.context())[0]);
  };
  EXPECT_EQ(published(loaded), published(original));
}

TEST(NeuralFunnel, RefusesADamagedOrForeignFit) {
  Lab lab;
  const std::string saved = fitted(lab, people(500, lab.random()), hasty()).save(lab.context());
  const auto load = [&](const std::string& bytes, const Settings& settings) {
    return error_of<BadInput>(
        [&] { lab.mechanism("neural_funnel", settings).load(bytes, lab.context()); });
  };
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t place = lab.random().below(saved.size());
    std::string damaged = saved;
    damaged[place] = static_cast<char>(damaged[place] ^ (1 << lab.random().below(8)));
    EXPECT_NE(load(damaged, hasty()), "no error");
    EXPECT_NE(load(saved.substr(0, place), hasty()), "no error");
  }
  EXPECT_TRUE(contains(load(saved, hasty({{"sigma", 0.01}})), "another \"noise\" or \"sigma\""));
  EXPECT_TRUE(contains(load(saved, hasty({{"decode", true}})), "no decoder"));
}

TEST(NeuralFunnel, SaysWhatIsWrongWithItsInput) {
  Lab lab;
  Sample sample = people(500, lab.random());
  const Mechanism funnel = fitted(lab, sample, hasty());
  EXPECT_TRUE(contains(error_of<BadInput>([&] { funnel.apply(sample.secret, lab.context()); }),
                       "columns and types that the fit had"));
  sample.target = Frame();
  EXPECT_TRUE(
      contains(error_of<BadInput>([&] { fitted(lab, sample, hasty({{"keep", "target"}})); }),
               "needs a source with a `target`"));
  EXPECT_TRUE(contains(error_of<Skipped>([&] { fitted(lab, people(99, lab.random()), hasty()); }),
                       "at least 100 rows"));
}

}  // namespace
}  // namespace leaklab::test
