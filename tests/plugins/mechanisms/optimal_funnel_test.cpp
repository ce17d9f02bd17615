#include <gtest/gtest.h>

#include <functional>

#include "support/fitted.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Matrix = std::vector<std::vector<double>>;
const Counts flipped_bit{{450, 50}, {50, 450}};

double information(const Matrix& joint) {
  std::vector<double> columns(joint[0].size());
  double sum = 0;
  const auto term = [](double p) { return p > 0 ? p * std::log(p) : 0; };
  for (const auto& row : joint) {
    for (std::size_t y = 0; y < row.size(); ++y) {
      columns[y] += row[y];
      sum += term(row[y]);
    }
    sum -= term(std::accumulate(row.begin(), row.end(), 0.0));
  }
  for (const double share : columns) sum -= term(share);
  return sum;
}

struct Point {
  double leakage, utility, hamming;
};

// What every channel does whose probabilities are multiples of 1 / steps.
std::vector<Point> every_channel(const Counts& counts, std::size_t outputs, int steps) {
  const std::size_t symbols = counts[0].size();
  const auto rows = static_cast<double>(table_of(counts).data.rows());
  Matrix channel(symbols, std::vector<double>(outputs));
  std::vector<Point> points;
  const auto visit = [&] {
    Matrix with_secret(counts.size(), std::vector<double>(outputs));
    Matrix with_data(symbols, std::vector<double>(outputs));
    double hamming = 0;
    for (std::size_t s = 0; s < counts.size(); ++s) {
      for (std::size_t i = 0; i < symbols * outputs; ++i) {
        const double share = counts[s][i / outputs] / rows * channel[i / outputs][i % outputs];
        with_secret[s][i % outputs] += share;
        with_data[i / outputs][i % outputs] += share;
        hamming += i / outputs == i % outputs ? 0 : share;
      }
    }
    points.push_back({information(with_secret), information(with_data), hamming});
  };
  const std::function<void(std::size_t, int)> fill = [&](std::size_t cell, int left) {
    if (cell == symbols * outputs) return visit();
    const bool last = cell % outputs == outputs - 1;
    for (int part = last ? left : 0; part <= left; ++part) {
      channel[cell / outputs][cell % outputs] = static_cast<double>(part) / steps;
      fill(cell + 1, last ? steps : left - part);
    }
  };
  fill(0, steps);
  return points;
}

Counts random_counts(Lab& lab, std::size_t secrets, std::size_t symbols, double size = 30) {
  Counts counts(secrets, std::vector<int>(symbols));
  for (auto& row : counts) {
    for (int& count : row) count = 1 + static_cast<int>(size * lab.random().exponential());
  }
  return counts;
}

Mechanism exact_fit(Lab& lab, const char* budget, double size, const Sample& table) {
  return fitted(lab, "optimal_funnel", {{budget, size}, {"margin", 0}, {"gap", 1e-6}}, table);
}

TEST(OptimalFunnel, ErasesAFlippedBit) {
  Lab lab;
  const Sample table = table_of(flipped_bit);
  const Mechanism best = exact_fit(lab, "max_leakage", 0.1, table);
  EXPECT_LE(bracket_of(lab, best, table, Quantity::leakage).high, 0.1);
  EXPECT_NEAR(bracket_of(lab, best, table, Quantity::utility).value, 0.188322, 2e-6);
  const Frame release = best.apply(table.data, lab.context());
  ASSERT_EQ(release[0].level_count(), 3U);
  double erased = 0;
  for (int row = 0; row < 1000; ++row)
    erased += release[0].level(release[0].code(row)) == "*" ? 1e-3 : 0;
  EXPECT_NEAR(erased, 1 - 0.1 / 0.368064, tolerance_of_share(0.728, 1000));
}

TEST(OptimalFunnel, FlipsAFlippedBitUnderHammingDistortion) {
  Lab lab;
  const Sample table = table_of(flipped_bit);
  const Mechanism best = exact_fit(lab, "max_distortion", 1 / (1 + std::exp(1)), table);
  EXPECT_NEAR(bracket_of(lab, best, table, Quantity::leakage).value, 0.069985, 2e-6);
}

// No channel of the grid does better, and the grid's best is as near as its spacing allows.
TEST(OptimalFunnel, MatchesExhaustiveSearchUnderALeakageBudget) {
  struct Size {
    std::size_t secrets, symbols;
    int steps;
    double coarseness;
  };
  Lab lab;
  for (const Size size :
       {Size{2, 2, 30, 0.02}, {3, 2, 30, 0.02}, {2, 3, 5, 0.15}, {3, 3, 5, 0.15}}) {
    const Counts counts = random_counts(lab, size.secrets, size.symbols);
    const Sample table = table_of(counts);
    const auto points = every_channel(counts, size.symbols + 1, size.steps);
    for (const double share : {0.1, 0.4, 0.8}) {
      const double budget = share * std::ranges::max(points, {}, &Point::leakage).leakage;
      double searched = 0;
      for (const Point& point : points) {
        if (point.leakage <= budget) searched = std::max(searched, point.utility);
      }
      const Mechanism best = exact_fit(lab, "max_leakage", budget, table);
      EXPECT_LE(bracket_of(lab, best, table, Quantity::leakage).value, budget + 1e-9);
      const double utility = bracket_of(lab, best, table, Quantity::utility).value;
      EXPECT_GE(utility, searched - 1e-5);
      EXPECT_LE(utility, searched + size.coarseness);
    }
  }
}

TEST(OptimalFunnel, MatchesExhaustiveSearchUnderADistortionBudget) {
  Lab lab;
  for (const auto& [symbols, steps] : {std::pair{2, 300}, {3, 9}}) {
    const Counts counts = random_counts(lab, 3, symbols);
    const Sample table = table_of(counts);
    const auto points = every_channel(counts, symbols, steps);
    for (const double budget : {0.05, 0.15, 0.3}) {
      double searched = 1;
      for (const Point& point : points) {
        if (point.hamming <= budget) searched = std::min(searched, point.leakage);
      }
      const Mechanism best = exact_fit(lab, "max_distortion", budget, table);
      const double leakage = bracket_of(lab, best, table, Quantity::leakage).value;
      EXPECT_LE(lab.metric("optimality_gap").value, 1e-6);
      EXPECT_LE(lab.metric("distortion").value, budget + 1e-9);
      EXPECT_LE(leakage, searched + 1e-6);
      EXPECT_GE(leakage, searched - 0.2 / steps);
    }
  }
}

TEST(OptimalFunnel, KeepsThePartOfTheDataThatIsIndependentOfThreeSecrets) {
  // X is the secret and four independent values, so the best utility is ln 4 + the budget.
  Counts counts(3, std::vector<int>(12));
  for (std::size_t x = 0; x < 12; ++x) counts[x % 3][x] = 10;
  Lab lab;
  const Sample table = table_of(counts);
  const Mechanism best = exact_fit(lab, "max_leakage", 0.05, table);
  EXPECT_NEAR(bracket_of(lab, best, table, Quantity::utility).value, std::log(4) + 0.05, 1e-4);
}

TEST(OptimalFunnel, MeetsEitherBudgetOnTheOtherHalfOfRandomTables) {
  Lab lab;
  int missed = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Sample table = table_of(random_counts(lab, 2 + trial % 2, 6, 300));
    const auto [seen, unseen] = halves(lab, table.secret, table.data);
    const Mechanism quiet = fitted(lab, "optimal_funnel", {{"max_leakage", 0.03}}, seen);
    missed += bracket_of(lab, quiet, unseen, Quantity::leakage).high > 0.03 ? 1 : 0;
    const Frame near = fitted(lab, "optimal_funnel", {{"max_distortion", 0.1}}, seen)
                           .apply(unseen.data, lab.context());
    lab.measure("distortion").measure({.data = unseen.data, .release = near}, lab.context());
    missed += lab.metric("hamming").high > 0.1 ? 1 : 0;
  }
  EXPECT_LE(missed, 4);
}

// Later levels are rare or empty. The secret moves the level and the number by `pull`.
Sample survey(Random& random, std::size_t secrets, std::size_t levels, double pull, bool number) {
  const std::size_t rows = 200 + random.below(1800);
  std::vector<double> secret(rows);
  std::vector<double> level(rows);
  std::vector<double> height(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    secret[row] = static_cast<double>(random.below(secrets));
    const double skew = 1 + pull * secret[row];
    level[row] = std::floor(static_cast<double>(levels) * std::exp(-skew * random.exponential()) *
                            random.uniform());
    height[row] = random.normal() + pull * secret[row];
  }
  Sample table{categories(secret, "s"), categories(level, "x"), {}};
  if (number) table.data.add("height", std::move(height));
  return table;
}

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

// A tight budget, or data that say little of the secret, make a nat of leakage very dear.
TEST(OptimalFunnel, MeetsAnyLeakageBudgetOnRandomTablesAndDoesNoWorseThanErasing) {
  for (int trial = 0; trial < 36; ++trial) {
    SCOPED_TRACE(trial);
    Lab lab(trial);
    Random& random = lab.random();
    const int symbols = trial == 0 ? 256 : 8 << random.below(trial % 3 == 0 ? 4 : 2);
    const bool number = trial % 4 < 2;
    const double pull = log_uniform(random, 0.01, 2);
    const Sample table = survey(random, 2 + trial % 3, number ? 3 : symbols, pull, number);
    const double budget = trial % 10 == 9 ? 0 : log_uniform(random, 1e-7, 1);
    const int margin = trial % 2 == 0 ? 3 : 0;
    const auto reached = [&](double limit) {
      const Settings settings{{"max_leakage", limit}, {"symbols", symbols}, {"margin", margin}};
      const Mechanism best = fitted(lab, "optimal_funnel", settings, table);
      return std::pair{bracket_of(lab, best, table, Quantity::leakage).value,
                       bracket_of(lab, best, table, Quantity::utility).value};
    };
    const auto [leakage, utility] = reached(budget);
    EXPECT_LE(leakage, budget + 1e-9);
    if (margin > 0) continue;
    const auto [whole_leakage, whole_utility] = reached(10);
    EXPECT_GE(utility, whole_utility * std::min(1.0, budget / whole_leakage) - 1e-5);
  }
}

TEST(OptimalFunnel, MeetsAnyDistortionBudgetOnRandomTables) {
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    Lab lab(trial);
    Random& random = lab.random();
    const double pull = log_uniform(random, 0.01, 2);
    const Sample table = survey(random, 2 + trial % 3, 8 << trial % 4, pull, false);
    const double budget = log_uniform(random, 1e-5, 1);
    fitted(lab, "optimal_funnel", {{"max_distortion", budget}, {"margin", 0}}, table);
    EXPECT_LE(lab.metric("distortion").value, budget + 1e-9);
    EXPECT_LE(lab.metric("optimality_gap").value, 1e-4);
  }
}

TEST(OptimalFunnel, MeetsATightBudgetOnUnseenCensusRows) {
  if (!census_file()) GTEST_SKIP() << "the census table is not here";
  Lab lab;
  const auto [seen, unseen] = halves(lab, census_columns({"sex"}), census_data());
  const Mechanism best =
      fitted(lab, "optimal_funnel", {{"max_leakage", 0.02}, {"symbols", 64}}, seen);
  const Estimate leakage = bracket_of(lab, best, unseen, Quantity::leakage);
  EXPECT_LE(leakage.high, 0.02);
  EXPECT_LT(leakage.high - leakage.low, 1e-4);  // summed over the outputs that were drawn
  EXPECT_GT(bracket_of(lab, best, unseen, Quantity::utility).low, 3);
  expect_state_survives(lab, "optimal_funnel", best, unseen.data.view().head(100));
}

TEST(OptimalFunnel, SaysWhyADistortionBudgetCannotBeUsed) {
  Lab lab;
  Sample table{categories({0, 0, 1, 1}, "s"), numbers({{0, 10, 20, 30}}), {}};
  const auto error = [&](const Settings& settings) {
    return error_of<BadInput>([&] { fitted(lab, "optimal_funnel", settings, table); });
  };
  EXPECT_TRUE(contains(error({{"max_distortion", 1}, {"symbols", 2}}), "under 25"));
  EXPECT_TRUE(contains(error({{"max_distortion", 1}, {"max_leakage", 1}}), "not both"));
  table.data.borrow(table.secret);
  EXPECT_TRUE(contains(error({{"max_distortion", 1}}), "all categorical or all numeric"));
}

}  // namespace
}  // namespace leaklab::test
