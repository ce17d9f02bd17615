#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/population.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

constexpr std::size_t rows = 8000;
constexpr std::size_t scored = rows / 4;

void attack(Lab& lab, FrameView secret, FrameView release, const std::string& learner = "best") {
  lab.measure("attack", {{"learner", learner}})
      .measure({.secret = secret, .release = release}, lab.context());
}

template <class Make>
std::vector<double> column(Make make) {
  std::vector<double> values(rows);
  for (std::size_t row = 0; row < rows; ++row) values[row] = make(row);
  return values;
}

std::vector<double> normals(Lab& lab) {
  return column([&](std::size_t) { return lab.random().normal(); });
}

TEST(Attack, EachLearnerReachesTheBestGuessOfAFlippedBitInSortedRows) {
  for (const char* learner : {"linear", "neighbours", "trees", "best"}) {
    Lab lab;
    const auto bits = column([](std::size_t row) { return row < rows / 2; });
    const auto seen =
        column([&](std::size_t row) { return (lab.random().uniform() < 0.1) != (bits[row] == 1); });
    attack(lab, categories(bits), categories(seen), learner);
    EXPECT_NEAR(lab.metric("accuracy").value, 0.9, tolerance_of_share(0.9, scored)) << learner;
    EXPECT_NEAR(lab.metric("baseline_accuracy").value, 0.5, tolerance_of_share(0.5, scored));
    EXPECT_NEAR(lab.metric("inference_gain").value, 0.368064,
                tolerance(0.3 * std::log(9) / std::sqrt(scored)));
    EXPECT_NEAR(lab.metric("min_entropy_leakage").value, std::log(1.8),
                tolerance(std::sqrt((1 + 1.0 / 9) / scored)));
  }
}

TEST(Attack, ExplainsRhoSquaredOfANormalSecretInAnyUnit) {
  Lab lab;
  const auto secret = normals(lab);
  const auto seen = column(
      [&](std::size_t row) { return 1e9 + 0.8 * secret[row] + 0.6 * lab.random().normal(); });
  attack(lab, numbers({column([&](std::size_t row) { return 1e-12 * secret[row]; })}),
         numbers({seen}));
  const double error = 2 * 0.8 * 0.36 / std::sqrt(scored);
  const Metric& r2 = lab.metric("r2");
  EXPECT_NEAR(r2.value, 0.64, tolerance(error));
  EXPECT_NEAR(r2.high - r2.low, 2 * 1.96 * error, error);
  EXPECT_NEAR(lab.metric("baseline_r2").value, 0, 16.0 / scored);
  EXPECT_NEAR(lab.metric("inference_gain").value, 0.510826, tolerance(0.8 / std::sqrt(scored)));
}

TEST(Attack, FindsAQuadrantPatternThatALinearAttackerCannot) {
  Lab lab;
  const auto first = normals(lab);
  const auto second = normals(lab);
  const Frame secret =
      categories(column([&](std::size_t row) { return first[row] * second[row] > 0; }));
  for (const char* learner : {"neighbours", "trees", "best"}) {
    attack(lab, secret, numbers({first, second}), learner);
    EXPECT_GT(lab.metric("accuracy").value, 0.97) << learner;
  }
  attack(lab, secret, numbers({first, second}), "linear");
  EXPECT_LT(lab.metric("accuracy").value, 0.75);
}

TEST(Attack, GainsNothingFromAnIndependentRelease) {
  Lab lab;
  Frame release = numbers({normals(lab), normals(lab), std::vector(rows, 3.0)});
  const Frame identifier = categories(column([](std::size_t row) { return row; }));
  release.borrow(identifier);
  attack(lab, categories(column([&](std::size_t) { return lab.random().below(5); })), release);
  EXPECT_NEAR(lab.metric("accuracy").value, 0.2, tolerance_of_share(0.2, scored));
  EXPECT_NEAR(lab.metric("inference_gain").value, 0, 16.0 / scored);
}

TEST(Attack, NamesTheMostExposedOfSeveralSecrets) {
  Lab lab;
  const auto shown = normals(lab);
  attack(lab, numbers({normals(lab), shown}, "s"), numbers({shown}));
  EXPECT_NEAR(lab.metric("r2").value, 1, 1e-6);
  EXPECT_EQ(lab.metric("r2.s2").value, lab.metric("r2").value);
  EXPECT_NEAR(lab.metric("r2.s1").value, 0, 16.0 / scored);
  EXPECT_TRUE(std::isfinite(lab.metric("inference_gain").value));
}

TEST(Attack, GuessesManyClassesByNeighbours) {
  Lab lab;
  const Frame secret = categories(column([](std::size_t row) { return row % 200; }));
  attack(lab, secret, secret);
  EXPECT_EQ(lab.metric("accuracy").value, 1);
  EXPECT_TRUE(lab.warned("classes"));
}

TEST(Attack, HandlesAConstantSecretAndSkipsTooFewRows) {
  Lab lab;
  attack(lab, numbers({std::vector(rows, 1.0)}), numbers({normals(lab)}));
  EXPECT_EQ(lab.metric("accuracy").value, 1);
  EXPECT_EQ(lab.metric("min_entropy_leakage").value, 0);
  EXPECT_THROW(attack(lab, categories({0, 1}), numbers({{0, 1}})), Skipped);
}

void add_with_gaps(Frame& secret, const std::string& name, std::vector<double> bits,
                   const std::vector<double>& missing) {
  for (std::size_t row = 0; row < rows; ++row) bits[row] = missing[row] == 1 ? 2 : bits[row];
  secret.add(name, std::move(bits), ColumnType::categorical, {"no", "yes", LEAKLAB_GAP});
}

std::vector<double> coins(Lab& lab) {
  return column([&](std::size_t) { return lab.random().below(2); });
}

TEST(Attack, GapsNeitherHideAKnownSecretNorCountAsOne) {
  Lab lab;
  const auto bits = coins(lab);
  const auto missing = column([](std::size_t row) { return row % 4 != 0; });
  Frame secret;
  add_with_gaps(secret, "ill", bits, missing);
  attack(lab, secret, categories(bits));
  EXPECT_EQ(lab.metric("accuracy").value, 1);
  EXPECT_NEAR(lab.metric("baseline_accuracy").value, 0.5, tolerance_of_share(0.5, scored / 4));
  EXPECT_EQ(lab.metric("accuracy").evidence.kind, Evidence::Kind::estimate);
  attack(lab, secret, categories(missing));
  EXPECT_NEAR(lab.metric("inference_gain").value, 0, 16.0 / (scored / 4.0));
}

TEST(Attack, GuessesColumnsWithGapsAloneAndTogether) {
  Lab lab;
  const auto first = coins(lab);
  const auto second = coins(lab);
  Frame secret;
  add_with_gaps(secret, "ill", first, coins(lab));
  secret.add("poor", second);
  attack(lab, secret,
         categories(column([&](std::size_t row) { return first[row] != second[row]; })));
  EXPECT_NEAR(lab.metric("accuracy.ill").value, 0.5, tolerance_of_share(0.5, scored / 2));
  EXPECT_NEAR(lab.metric("accuracy.poor").value, 0.5, tolerance_of_share(0.5, scored));
  EXPECT_EQ(lab.metric("inference_gain").value, lab.metric("inference_gain.ill+poor").value);
  EXPECT_NEAR(lab.metric("inference_gain").value, std::log(2), 32.0 / (scored / 2.0));
}

TEST(Attack, SaysWhenTooFewSecretsAreKnown) {
  Lab lab;
  const auto bits = coins(lab);
  Frame secret;
  add_with_gaps(secret, "ill", bits, column([](std::size_t row) { return row >= 10; }));
  EXPECT_THROW(attack(lab, secret, categories(bits)), Skipped);
  EXPECT_TRUE(lab.warned("ill is known in 10 of 8000 rows"));
  secret.add("poor", bits);
  attack(lab, secret, categories(bits));
  EXPECT_EQ(lab.metric("accuracy").value, 1);
}

TEST(Attack, DoesNotDependOnThreads) {
  const auto run = [](std::size_t threads) {
    Lab lab(3, threads);
    const auto seen = normals(lab);
    attack(lab,
           categories(column([&](std::size_t row) { return std::floor(seen[row] * seen[row]); })),
           numbers({seen}));
    return lab.metric("inference_gain").value;
  };
  EXPECT_EQ(run(1), run(3));
}

TEST(Attack, GuessesSexInTheCensusAsWellAsScikitLearnsBoosting) {
  if (!census_file()) GTEST_SKIP() << "the census table is not here";
  Lab lab;
  attack(lab, census_columns({"sex"}), census_data());
  const double gain = lab.metric("accuracy").value - lab.metric("baseline_accuracy").value;
  EXPECT_NEAR(gain, 0.18, tolerance_of_share(0.5, 32561 / 4));
}

}  // namespace
}  // namespace leaklab::test
