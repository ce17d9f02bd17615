#include <gtest/gtest.h>

#include <numbers>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

struct Law {
  std::string name;
  std::string size;
  double variance;  // at size 1, as is the entropy
  double entropy;
};

const std::vector<Law> laws{{"gaussian", "sigma", 1, 0.5 * std::log(2 * std::numbers::pi) + 0.5},
                            {"laplace", "scale", 2, 1 + std::log(2)},
                            {"uniform", "half_width", 1.0 / 3, std::log(2)}};

Mechanism prepared(Lab& lab, const std::string& name, const Settings& settings, FrameView data) {
  const Mechanism mechanism = lab.mechanism(name, settings);
  mechanism.prepare(data, lab.context());
  return mechanism;
}

// Doubles near 1e18 are 128 apart, so 63 rounds down unless noise of over 1 comes first.
TEST(AdditiveNoise, ALargeMeanDoesNotSwallowTheNoise) {
  constexpr std::size_t rows = 3000;
  Lab lab;
  const Frame data = numbers({std::vector(rows, 63.0)});
  const Frame release =
      prepared(lab, "gaussian", {{"sigma", 15.0}, {"mean", 1e18}}, data).apply(data, lab.context());
  const auto above =
      std::ranges::count_if(values_of(release[0]), [](double y) { return y > 1e18; });
  const double chance = std::erfc(1 / (15 * std::numbers::sqrt2)) / 2;
  EXPECT_NEAR(static_cast<double>(above) / rows, chance, tolerance_of_share(chance, rows));
}

TEST(AdditiveNoise, DrawsHaveTheVarianceAndEntropyOfTheirLaw) {
  Lab lab;
  const Frame data = numbers({std::vector(20000, 7.0)});
  for (const Law& law : laws) {
    const Mechanism mechanism = prepared(lab, law.name, {{law.size, 3}}, data);
    const Frame release = mechanism.apply(data, lab.context());
    std::vector<double> squares;
    for (const double y : values_of(release[0])) squares.push_back((y - 7) * (y - 7));
    EXPECT_NEAR(mean(release[0].values()), 7, tolerance_of_mean(release[0].values()));
    EXPECT_NEAR(mean(squares), 9 * law.variance, tolerance_of_mean(squares)) << law.name;
    std::vector<double> logs(data.rows());
    mechanism.log_density(data.view().head(1), release, logs, lab.context());
    EXPECT_NEAR(-mean(logs), law.entropy + std::log(3), tolerance_of_mean(logs) + 1e-9);
  }
}

TEST(AdditiveNoise, DensityHasOneRowForEachReleaseAndMatchesCategories) {
  Lab lab;
  const Frame x = numbers({{0, 1, 3}});
  const Frame x_kind = categories({0, 1, 0});
  const Frame y = numbers({{5, 6}});
  const Frame y_kind = categories({0, 1});
  const Frame data = side_by_side(x, x_kind);
  const Mechanism mechanism = prepared(lab, "gaussian", {{"sigma", 2}, {"mean", 5}}, data);
  std::vector<double> logs(6);
  mechanism.log_density(data, side_by_side(y, y_kind), logs, lab.context());
  const std::vector<double> expected{0.1994711402, 0, 0.0647587978, 0, 0.1994711402, 0};
  for (std::size_t i = 0; i < 6; ++i) EXPECT_NEAR(std::exp(logs[i]), expected[i], 1e-9);
  EXPECT_EQ(values_of(mechanism.apply(data, lab.context())[1]), values_of(x_kind[0]));
  EXPECT_EQ(mechanism.noise(1, lab.context()).family, Noise::Family::none);
}

TEST(AdditiveNoise, AUniformDrawIsPossibleUnderItsOwnRowDespiteRounding) {
  Lab lab;
  const Frame data = numbers({std::vector(1000, 1e15)});
  const Mechanism mechanism = prepared(lab, "uniform", {{"half_width", 0.34}}, data);
  std::vector<double> logs(data.rows());
  mechanism.log_density(data.view().head(1), mechanism.apply(data, lab.context()), logs,
                        lab.context());
  EXPECT_TRUE(std::isfinite(mean(logs)));
}

TEST(AdditiveNoise, RelativeNoiseFollowsTheSpreadAndSurvivesSaving) {
  Lab lab;
  const Settings settings{{"scale", 0.5}, {"relative", true}};
  const Mechanism first =
      prepared(lab, "laplace", settings, numbers({{1e9 - 4, 1e9 + 4}, {-1e-12, 1e-12}}));
  const Mechanism second = prepared(lab, "laplace", settings, numbers({{0, 1}, {5, 5}}));
  EXPECT_TRUE(lab.warned("\"x2\" is constant"));
  const std::string saved = first.save(lab.context());
  second.load(saved, lab.context());
  EXPECT_DOUBLE_EQ(second.noise(0, lab.context()).scale, 2);
  EXPECT_DOUBLE_EQ(second.noise(1, lab.context()).scale, 0.5e-12);
  EXPECT_THROW(second.load(saved.substr(0, saved.size() - 6), lab.context()), BadInput);
}

TEST(AdditiveNoise, NeedsANumericColumn) {
  Lab lab;
  for (const Law& law : laws) {
    EXPECT_THROW(prepared(lab, law.name, {}, categories({0, 1})), BadInput);
  }
}

}  // namespace
}  // namespace leaklab::test
