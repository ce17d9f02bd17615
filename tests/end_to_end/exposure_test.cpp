#include <fmt/format.h>

#include <cmath>
#include <leaklab/random.hpp>
#include <numbers>

#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

constexpr double ln2 = std::numbers::ln2;
const std::string bracket = "[estimator]\nuse = 'bracket'\nconfidence = 0.9999\neffort = 0.2\n";

// Of a fair sign under normal noise, by quadrature.
double leakage_of_sign(double sigma) {
  constexpr double step = 0.01;
  double lost = 0;
  for (int i = -800; i <= 800; ++i) {
    const double z = i * step;
    lost += step * std::exp(-z * z / 2) *
            std::log1p(std::exp(-2 * (1 + (sigma * z)) / (sigma * sigma)));
  }
  return ln2 - (lost / std::sqrt(2 * std::numbers::pi));
}

class Exposure : public testing::Test {
 protected:
  template <class Line>
  void write_table(const std::string& header, std::size_t rows, const Line& line) const {
    std::string text = header + "\n";
    for (std::size_t row = 0; row < rows; ++row) text += line(row) + "\n";
    folder_.write("t.csv", text);
  }

  static std::string source(const std::string& keys) {
    return "[source]\nuse = 'table'\npath = 't.csv'\n" + keys + "\n";
  }

  void run(const std::string& spec) {
    ASSERT_TRUE(ended(run_spec(folder_, spec), 0));
    rows_ = folder_.exported("out.h5");
  }

  Outcome release(const std::string& spec, std::vector<std::string> more = {}) const {
    folder_.write("spec.toml", spec);
    more.insert(more.begin(), {"release", "spec.toml", "--out", "out.csv"});
    return folder_.leaklab(more);
  }

  std::string text(const std::string& metric, const std::string& column) const {
    return where(rows_, "metric", metric).at(0).at(column);
  }
  double number(const std::string& metric, const std::string& column = "value") const {
    return std::stod(text(metric, column));
  }

  void expect_bracket(const std::string& metric, double truth, double width) const {
    EXPECT_LE(number(metric, "low"), truth + 1e-6) << metric;
    EXPECT_GE(number(metric, "high"), truth - 1e-6) << metric;
    EXPECT_LE(number(metric, "high") - number(metric, "low"), width) << metric;
  }

  // The release is the secret, turned round or not by a column that the attacker may know.
  void write_pad() const {
    write_table("s,key,x", 2000, [](std::size_t row) {
      return fmt::format("{},{},{}", row % 2, row / 2 % 2, row % 2 == row / 2 % 2 ? 1.0 : -1.0);
    });
  }

  const Workspace folder_;
  std::vector<Row> rows_;
};

TEST_F(Exposure, OfAClassThatIsShownOutrightIsTheLogOfItsRarity) {
  write_table("kind,coin,x", 1000, [](std::size_t row) {
    return fmt::format("{},{},{}", row < 10 ? "rare" : "usual", row % 2, row < 10 ? "a" : "b");
  });
  run(source("secret = ['kind', 'coin']") + bracket);
  EXPECT_NEAR(number("leakage.class.kind=rare"), std::log(100), 1e-9);
  EXPECT_NEAR(number("leakage.class.kind=usual"), -std::log(0.99), 1e-9);
  EXPECT_NEAR(number("leakage.secret.kind"), number("leakage"), 1e-9);
  EXPECT_NEAR(number("leakage.secret.coin"), 0, 1e-9);
  EXPECT_EQ(text("leakage.secret.coin", "about"), "coin");
  EXPECT_EQ(text("leakage.class.kind=rare", "evidence"), "exact");
}

// 4 answers take the plain sum, and 300 the one for randomized response.
TEST_F(Exposure, OfEachClassUnderRandomizedResponseIsItsDivergence) {
  for (const std::size_t answers : {4, 300}) {
    write_table("s,x", 4 * answers, [&](std::size_t row) {
      return fmt::format("{},v{}", row % answers == 0 ? "one" : "rest", row % answers);
    });
    run(source("secret = ['s']") + "[mechanism]\nuse = 'randomized_response'\nepsilon = 2\n" +
        bracket);
    const auto k = static_cast<double>(answers);
    const double changed = 1 / (std::exp(2) + k - 1);
    const double kept = std::exp(2) * changed;
    const double of_one = (kept * std::log(kept * k)) + ((1 - kept) * std::log(changed * k));
    EXPECT_NEAR(number("leakage.class.s=one"), of_one, 1e-9);
    EXPECT_NEAR((of_one + ((k - 1) * number("leakage.class.s=rest"))) / k, number("leakage"), 1e-9);
  }
}

// Each class has thousands of different rows, and so is dealt into parts.
TEST_F(Exposure, OfEachClassUnderNoiseMatchesQuadrature) {
  write_table("s,x", 6000, [](std::size_t row) {
    return fmt::format("{},{}", row % 2,
                       (row % 2 == 0 ? -1 : 1) + (1e-9 * static_cast<double>(row)));
  });
  run(source("secret = ['s']") + "[mechanism]\nuse = 'gaussian'\nsigma = 2\n" + bracket);
  for (const std::string name : {"leakage.class.s=0", "leakage.class.s=1"}) {
    const double error = (number(name, "high") - number(name)) / 1.96;
    EXPECT_NEAR(number(name), leakage_of_sign(2), tolerance(error));
  }
  EXPECT_GT(number("leakage.certified"), leakage_of_sign(2));
}

TEST_F(Exposure, KnownColumnsUnlockAReleaseThatTellsNothingAlone) {
  write_pad();
  const std::string pad = source("secret = ['s']\ndata = ['x']\nknown = ['key']");
  run(pad + bracket + "[measure]\nuse = 'attack'\n");
  EXPECT_NEAR(number("leakage"), 0, 1e-9);
  EXPECT_NEAR(number("leakage.known"), 0, 1e-9);
  EXPECT_NEAR(number("leakage.added"), ln2, 1e-9);
  EXPECT_EQ(text("leakage.added", "about"), "s, given key");
  EXPECT_NEAR(number("known.accuracy"), 0.5, tolerance_of_share(0.5, 500));
  EXPECT_EQ(number("with_known.auc"), 1);
  EXPECT_EQ(text("added", "about"), "s, given key");
  EXPECT_NEAR(number("added"), ln2, 0.05);

  const std::string noisy = pad + "[mechanism]\nuse = 'gaussian'\nsigma = 2\n";
  run(noisy + bracket);
  expect_bracket("leakage.added", leakage_of_sign(2), 0.03);
  EXPECT_TRUE(ended(release(noisy, {"--max-leakage", "0.01"}), 0,
                    {"added by the release about s, given key", "auc of a trained attack",
                     "adds more than the budget"}));
  EXPECT_TRUE(folder_.read("out.csv").starts_with("x\n"));
}

// x - key is the secret, which a bin of key, 62 wide, all but hides.
TEST_F(Exposure, AnAttackWithExactNumbersWarnsWhereTheirBinsTellLittle) {
  Random random(1);
  write_table("s,key,x", 3000, [&](std::size_t row) {
    const double key = 1000 * random.uniform();
    return fmt::format("{},{},{}", row % 2, key, key + (row % 2 == 0 ? 0 : 10));
  });
  const std::string spec = source("secret = ['s']\ndata = ['x']\nknown = ['key']") +
                           "[mechanism]\nuse = 'laplace'\nscale = 1\n";
  const Outcome outcome = release(spec, {"--max-leakage", "0.2"});
  ASSERT_TRUE(ended(outcome, 0,
                    {"no bound for an attacker who has the numbers", "adds more than the budget"}));
  EXPECT_LT(number_after(outcome.out, "given key in 16 bins: "), 0.2);
  EXPECT_GT(number_after(outcome.out, "gained by a trained attack on s, given key: "), 0.2);
}

TEST_F(Exposure, KnownColumnsKeepTheirRoleAndFollowDroppedRows) {
  write_table("s,key,x", 440, [](std::size_t row) {
    return fmt::format("{},{},{}", row % 2, row % 2, row % 11 == 0 ? "" : "a");
  });
  run(source("secret = ['s']\nknown = ['key']\nmissing = 'drop'") + bracket);
  EXPECT_NEAR(number("leakage"), ln2, 1e-9);
  EXPECT_NEAR(number("leakage.known"), ln2, 1e-9);
  EXPECT_NEAR(number("leakage.added"), 0, 1e-9);
  EXPECT_TRUE(ended(run_spec(folder_, source("secret = ['s']\nknown = ['s']") + bracket), 2,
                    {"both secret and known"}));
  EXPECT_TRUE(
      ended(run_spec(folder_, source("secret = ['s']\nknown = ['kye']") + bracket), 2, {"kye"}));
}

// The mean of m draws of the noise is as good as all of them, and has a spread of sigma / sqrt(m).
TEST_F(Exposure, OfAPersonIsThatOfAllTheirRows) {
  std::string table = "who,s,x\n";
  for (int who = 0; who < 800; ++who) {
    for (int row = 0; row < (who < 400 ? 9 : 4); ++row) {
      table += fmt::format("{},{},{}.5\n", who, who % 2, 2 * (who % 2));
    }
  }
  folder_.write("t.csv", table);
  const std::string keys = "secret = ['s']\ngroup = 'who'";
  const std::string noise = "[mechanism]\nuse = 'gaussian'\nsigma = 6\n";
  const double of_person = (leakage_of_sign(2) + leakage_of_sign(3)) / 2;
  run(source(keys) + noise + bracket);
  expect_bracket("leakage", of_person, 0.02);
  EXPECT_EQ(text("leakage", "release_unit"), "person");
  EXPECT_EQ(text("leakage.certified", "release_unit"), "person");
  EXPECT_GT(number("leakage.certified"), of_person);
  EXPECT_EQ(text("utility", "release_unit"), "row");
  EXPECT_TRUE(ended(release(source(keys) + noise, {"--max-leakage", "0.03"}), 1, {"800 people"}));
  EXPECT_TRUE(ended(release(source(keys + "\nwindow = 1") + noise, {"--max-leakage", "0.03"}), 0,
                    {"for one row by itself"}));
}

TEST_F(Exposure, OfAWindowIsThatOfItsMovingAverage) {
  write_table("series,s,x", 4000, [](std::size_t row) {
    return fmt::format("{},{},{}.5", row % 40, row % 2, 2 * (row % 2));
  });
  const std::string keys = "secret = ['s']\ngroup = 'series'\nserial = true\nwindow = ";
  const std::string rest =
      "[mechanism]\nuse = 'gaussian'\nsigma = 4\n" + bracket + "[measure]\nuse = 'attack'\n";
  run(source(keys + "16") + rest);
  expect_bracket("leakage", leakage_of_sign(1), 0.04);
  EXPECT_EQ(text("leakage", "release_unit"), "window");
  EXPECT_EQ(text("auc", "release_unit"), "window");
  EXPECT_GT(number("auc"), 0.8);  // at best Φ(√2) = 0.92, and 0.64 from one row
  EXPECT_TRUE(where(rows_, "metric", "leakage.certified").empty());
  run(source(keys + "1") + rest);
  expect_bracket("leakage", leakage_of_sign(4), 0.01);
  EXPECT_EQ(text("leakage", "release_unit"), "row");
  EXPECT_TRUE(ended(run_spec(folder_, source("secret = ['s']\nwindow = 5") + bracket), 2,
                    {"window needs serial"}));
}

// A reading tells the secret of the one before it, and nothing of its own.
TEST_F(Exposure, OfAWindowComesFromTheNeighboursInTime) {
  Random random(1);
  std::uint64_t last = 0;
  write_table("s,x", 3000, [&](std::size_t) {
    const std::uint64_t before = std::exchange(last, random.below(2));
    return fmt::format("{},{}", last, before);
  });
  run(source("secret = ['s']\nserial = true\nwindow = 3") + bracket);
  EXPECT_NEAR(number("leakage"), ln2, 0.01);
  run(source("secret = ['s']\nserial = true") + bracket);
  EXPECT_LT(number("leakage"), 0.01);
}

TEST_F(Exposure, CarriedColumnsStayWithTheirRowsAndOutOfTheLeakage) {
  write_table("id,s,x", 200, [](std::size_t row) {
    return fmt::format("{:04},{},{}", row, row % 2, row == 7 ? "" : std::to_string(row / 2 % 5));
  });
  const std::string noise = "[mechanism]\nuse = 'laplace'\nscale = 1e-9\n";
  const std::string keys = "secret = ['s']\nmissing = 'drop'\ncarry = ";
  ASSERT_TRUE(ended(release(source(keys + "['id']") + noise, {"--max-leakage", "0.01"}), 0,
                    {"in no figure below: id", "no budget or certificate covers"}));
  const auto rows = parse_csv(folder_.read("out.csv"));
  ASSERT_EQ(rows.size(), 199);
  for (const Row& row : rows) {
    EXPECT_EQ(row.at("id").size(), 4);
    EXPECT_NEAR(std::stod(row.at("x")), std::stoi(row.at("id")) / 2 % 5, 1e-3);
  }
  EXPECT_TRUE(ended(release(source(keys + "['s']") + noise), 2, {"one role"}));
  EXPECT_TRUE(ended(release(source(keys + "['i*']") + noise), 2, {"no pattern"}));
}

TEST_F(Exposure, TheTruthOfATableIsInTheSpecsUnit) {
  write_pad();
  run("unit = 'bits'\n" + source("secret = ['s']\ntruth = 1") + bracket);
  EXPECT_NEAR(number("leakage", "truth"), 1, 1e-12);
  EXPECT_NEAR(number("leakage"), 1, 1e-9);
}

TEST_F(Exposure, SmartMetersLeakMoreOverLongerWindows) {
  ASSERT_TRUE(
      ended(folder_.leaklab({"run", (source_dir() / "experiments/smart-meter.toml").string(),
                             "--out", "out.h5", "--set", "source.readings=100", "--set",
                             "mechanism.sigma=1000", "--set", "estimator.effort=0.05"}),
            0));
  const auto rows = where(folder_.exported("out.h5"), "metric", "leakage");
  const auto end = [&](const char* window, const char* side) {
    return std::stod(where(rows, "source.window", window).at(0).at(side));
  };
  EXPECT_GT(end("4", "low"), end("1", "high"));
  EXPECT_GT(end("16", "low"), end("4", "high"));
}

}  // namespace
}  // namespace leaklab::test
