#include <gtest/gtest.h>

#include <numbers>

#include "laws.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

class Latent : public testing::Test {
 protected:
  Estimate estimate(const ColumnSet& a, const ColumnSet& b) {
    return lab.estimate("latent", numbers(a), numbers(b));
  }

  Lab lab;
  Random& random = lab.random();
};

// Unseen rows show a fifth less, and the Gaussian formula on all columns ten times as much.
TEST_F(Latent, FindsPairsThatNoComponentOrColumnShows) {
  const auto [a, b] = normal_pairs(2000, 200, 4, 2, random);
  expect_solved(estimate(mixed(a, 200, random), mixed(b, 200, random)), 2);
}

// Each fold's fit gives the bits other values, which would tell both sides the fold.
TEST_F(Latent, FindsNoMoreThanBinaryColumnsShare) {
  constexpr std::size_t rows = 1000;
  const double each = std::numbers::ln2 + 0.1 * std::log(0.1) + 0.9 * std::log(0.9);
  const double spread = 0.3 * std::log(9.0);  // of one bit's log ratio
  for (const auto& [columns, linked] : {std::pair{8, 1}, {12, 2}, {8, 4}}) {
    ColumnSet a;
    ColumnSet b;
    for (int k = 0; k < columns; ++k) {
      const double flips = k < linked ? 0.1 : 0.5;
      a.push_back(codes(rows, 2, random));
      b.push_back(mapped(a[k], [&](double x) { return random.uniform() < flips ? 1 - x : x; }));
    }
    EXPECT_NEAR(estimate(a, b).value, linked * each, tolerance(spread * std::sqrt(linked / 1e3)));
  }
}

TEST_F(Latent, FindsAFewColumnsAmongMoreThanTheRows) {
  const auto [a, b] = normal_pairs(1000, 1200, 3, 2, random);
  const Estimate found = estimate(a, b);
  expect_solved(found, 2);
  EXPECT_GT(found.room_for_bias, 1);
}

TEST_F(Latent, AddsUpPairsTooWeakToShowSingly) {
  const auto [a, b] = normal_pairs(3000, 100, 100, 2, random);
  expect_solved(estimate(mixed(a, 100, random), mixed(b, 100, random)), 2);
}

TEST_F(Latent, CountsNoPowerOfASharedCoordinateAgain) {
  const auto [a, b] = normal_pairs(3000, 3, 2, 2, random);
  const auto embedded = [&](const ColumnSet& side) {
    ColumnSet units = mixed(side, 80, random);
    for (Numbers& unit : units) {
      unit = mapped(unit, [shift = random.normal()](double x) { return std::tanh(x + shift); });
    }
    return mixed(units, 80, random);
  };
  const ColumnSet first = embedded(a);
  const ColumnSet second = embedded(b);
  EXPECT_GT(lab.estimate("gaussian", numbers(first), numbers(second)).value, 4);
  expect_solved(estimate(first, second), 2);
}

// A sign that is shared with a coin leaves no correlation, and is then independent of all else.
TEST_F(Latent, FindsADependenceOfFactorsThatNoCorrelationShows) {
  constexpr std::size_t rows = 3000;
  auto [a, b] = normal_pairs(rows, 3, 1, 1, random);
  for (std::size_t row = 0; row < rows; ++row) b[0][row] *= a[1][row] > 0 ? 1 : -1;
  expect_solved(estimate(mixed(a, 60, random), mixed(b, 60, random)), 1);
}

// Both sides see one place on a helix through noise. Its three coordinates are not three witnesses.
TEST_F(Latent, DoesNotReadHighOnACurveThatBothSidesShare) {
  constexpr std::size_t rows = 1500;
  const Numbers time = drawn(rows, [&] { return random.uniform(); });
  const ColumnSet path{mapped(time, [](double t) { return 3 * t; }),
                       mapped(time, [](double t) { return std::sin(5 * t); }),
                       mapped(time, [](double t) { return std::cos(8 * t); })};
  std::array<ColumnSet, 2> sides{path, path};
  for (ColumnSet& side : sides) {
    for (Numbers& column : side) column = plus(column, normals(rows, random), 0.25);
  }
  // The mean exact log ratio, by the midpoint rule over the path.
  const Numbers ratios = drawn(rows, [&, row = std::size_t{0}]() mutable {
    std::array<double, 3> sums{};
    for (int step = 0; step < 200; ++step) {
      const double t = (step + 0.5) / 200;
      const auto chance = [&](const ColumnSet& side) {
        return std::exp(-8 *
                        std::pow(std::hypot(side[0][row] - 3 * t, side[1][row] - std::sin(5 * t),
                                            side[2][row] - std::cos(8 * t)),
                                 2));
      };
      sums = {sums[0] + chance(sides[0]) * chance(sides[1]), sums[1] + chance(sides[0]),
              sums[2] + chance(sides[1])};
    }
    ++row;
    return std::log(200 * sums[0] / (sums[1] * sums[2]));
  });
  for (ColumnSet& side : sides) {
    while (side.size() < 40) side.push_back(normals(rows, random));
  }
  const ColumnSet first = mixed(sides[0], 40, random);
  expect_solved(estimate(first, mixed(sides[1], 40, random)), mean(ratios));
}

// Each of two classes is six tight clusters, so the class can be read but not by a line.
TEST_F(Latent, FindsClassesThatComeInStyles) {
  constexpr std::size_t rows = 1500;
  const Numbers style = codes(rows, 12, random);
  ColumnSet factors;
  for (int k = 0; k < 4; ++k) {
    const Numbers centres = normals(12, random);
    factors.push_back(
        plus(mapped(style, [&](double code) { return centres[static_cast<std::size_t>(code)]; }),
             normals(rows, random), 0.1));
  }
  ColumnSet columns = mixed(factors, 100, random);
  for (Numbers& column : columns) column = plus(column, normals(rows, random), 0.3);
  const Frame label = categories(mapped(style, [](double code) { return std::fmod(code, 2); }));
  expect_solved(lab.estimate("latent", numbers(columns), label, {{"styles", true}}),
                std::numbers::ln2);
}

TEST_F(Latent, ReadsZeroOnIndependentEmbeddings) {
  const auto [a, b] = normal_pairs(1000, 5, 0, 0, random);
  const auto embedded = [&](const ColumnSet& side) {
    ColumnSet columns = mixed(side, 300, random);
    for (Numbers& column : columns) column = plus(column, normals(1000, random));
    return columns;
  };
  const ColumnSet first = embedded(a);
  EXPECT_NEAR(estimate(first, embedded(b)).value, 0, tolerance(5 / std::numbers::sqrt2 / 1000));
}

TEST_F(Latent, DoesNotDependOnThreads) {
  const auto [a, b] = normal_pairs(500, 300, 2, 1, random);
  EXPECT_EQ(Lab(1, 3).estimate("latent", numbers(a), numbers(b)).value,
            Lab().estimate("latent", numbers(a), numbers(b)).value);
}

}  // namespace
}  // namespace leaklab::test
