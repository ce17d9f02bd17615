#include <gtest/gtest.h>

#include <boost/math/distributions/chi_squared.hpp>
#include <map>

#include "exact/grid.hpp"
#include "exact/samplers.hpp"

namespace leaklab::exact {
namespace {

constexpr int draws = 400000;
constexpr std::uint64_t ones = ~std::uint64_t{0};

// Pearson's test on the integers within `reach`, pooled until each cell expects 20 draws.
template <class Draw, class Weight>
void expect_law(const Draw& draw, const Weight& weight, std::int64_t reach) {
  std::map<std::int64_t, double> seen;
  for (int i = 0; i < draws; ++i) ++seen[std::clamp(draw(), -reach, reach)];
  double total = 0;
  for (std::int64_t k = -reach; k <= reach; ++k) total += weight(k);
  std::vector<std::pair<double, double>> cells{{0, 0}};
  double left = draws;
  for (std::int64_t k = -reach; k <= reach; ++k) {
    if (cells.back().second >= 20 && left >= 20) cells.emplace_back(0, 0);
    cells.back().first += seen[k];
    cells.back().second += draws * weight(k) / total;
    left -= draws * weight(k) / total;
  }
  double statistic = 0;
  for (const auto& [observed, expected] : cells) {
    statistic += (observed - expected) * (observed - expected) / expected;
  }
  ASSERT_GE(cells.size(), 3);
  EXPECT_LT(statistic, quantile(boost::math::chi_squared(cells.size() - 1.0), 1 - 1e-4));
}

// Gives its words in turn, and then a seeded stream.
struct Script {
  std::vector<std::uint64_t> words;
  std::size_t next = 0;
  Random rest{1};

  Random stream() {
    const auto fill = [](void* self, std::uint64_t* out, std::size_t count) {
      auto& script = *static_cast<Script*>(self);
      for (std::size_t i = 0; i < count; ++i, ++script.next) {
        out[i] = script.next < script.words.size() ? script.words[script.next] : script.rest.bits();
      }
    };
    return Random(leaklab_random{sizeof(leaklab_random), this, fill, 0});
  }
};

TEST(Geometric, PassesAChiSquareTest) {
  Random random(1);
  for (const double epsilon : {0.01, 0.03, 0.1, 0.25, 0.5, 0.7, 1.0, 2.0, 3.3, 8.0}) {
    SCOPED_TRACE(epsilon);
    const Geometric law(epsilon);
    expect_law([&] { return law.draw(random); },
               [&](double k) { return std::exp(-epsilon * std::abs(k)); },
               static_cast<std::int64_t>(30 / epsilon));
  }
}

TEST(Geometric, HasTheTabulatedValues) {
  const std::vector<std::array<double, 5>> table{{0.1, 0.049958, 199.8334, 9.9834, 30},
                                                 {0.5, 0.244919, 7.8354, 1.9190, 6},
                                                 {1, 0.462117, 1.8413, 0.8509, 3},
                                                 {2, 0.761594, 0.3620, 0.2757, 1}};
  for (const auto& [epsilon, at_zero, variance, absolute, within] : table) {
    const Geometric law(epsilon);
    std::array<double, 3> moments{};
    for (int k = -1000; k <= 1000; ++k) {
      for (int i = 0; i < 3; ++i) {
        moments[i] += std::pow(std::abs(k), i) * std::exp(law.log_probability(k));
      }
    }
    EXPECT_NEAR(std::exp(law.log_probability(0)), at_zero, 1e-6);
    EXPECT_NEAR(moments[0], 1, 1e-12);
    EXPECT_NEAR(moments[1], absolute, 1e-4);
    EXPECT_NEAR(moments[2], variance, 1e-4);
    EXPECT_EQ(law.half_width(0.95), within);
  }
}

// The sigmas are about those of epsilon = 8 down to 0.01, at a delta of 1e-5.
TEST(DiscreteGaussian, PassesAChiSquareTest) {
  Random random(2);
  for (const double sigma : {0.3, 0.6, 0.75, 1.0, 1.4, 2.0, 3.73, 7.03, 30.7, 244.0}) {
    SCOPED_TRACE(sigma);
    const DiscreteGaussian law(sigma);
    expect_law([&] { return law.draw(random); },
               [&](double k) { return std::exp(-k * k / (2 * sigma * sigma)); },
               static_cast<std::int64_t>(2 + 8 * sigma));
    double total = 0;
    for (int k = -3000; k <= 3000; ++k) total += std::exp(law.log_probability(k));
    EXPECT_NEAR(total, 1, 1e-12);
  }
}

TEST(Choose, PassesAChiSquareTest) {
  Random random(3);
  const std::vector<std::int64_t> losses{-3, 0, 4, -3, 1000, 7, 1};
  for (const double rate : {0.005, 0.3, 1.0, 2.5}) {
    expect_law([&] { return static_cast<std::int64_t>(choose(losses, rate, random)) - 3; },
               [&](int k) { return std::exp(-rate * static_cast<double>(losses[k + 3])); }, 3);
  }
}

// Enough words of zeros put a uniform number below exp(-rate).
TEST(Samplers, ScriptedBitsForceNoiseAtAnyEpsilon) {
  for (const double rate : {9.0, 50.0, 800.0, 5000.0}) {
    const std::vector<std::uint64_t> zeros(1 + static_cast<int>(rate / std::log(2) / 64), 0);
    Script first{zeros};
    Random random = first.stream();
    EXPECT_EQ(Geometric(rate).draw(random), 1) << rate;
    Script second{zeros};
    random = second.stream();
    EXPECT_EQ(DiscreteGaussian(std::sqrt(0.5 / rate)).draw(random), 1) << rate;
    // One word of ones picks the second candidate, and each further one wins a coin of exp(-x).
    Script third{std::vector<std::uint64_t>(1 + (std::size_t{2} << std::ilogb(rate)), ones)};
    random = third.stream();
    EXPECT_EQ(choose(std::vector<std::int64_t>{0, 1}, rate, random), 1) << rate;
  }
}

// The first 128 bits of exp(-rate), from Python's decimal module.
TEST(ExpThreshold, SplitsTheRandomBitsExactlyAtTheExponential) {
  const std::vector<std::tuple<double, std::uint64_t, std::uint64_t>> expansions{
      {0.0009765625, 0xffc007ff555fff77, 0x7d279e7b87acecdf},
      {0.75, 0x78ed03afbf35f94b, 0xbf0f4cffc582346f},
      {1, 0x5e2d58d8b3bcdf1a, 0xbadec7829054f90d},
      {8, 0x15fc21041027ac, 0xbbfcd46780fee71e},
      {50, 0x0, 0xe92beaa3f041f6}};
  for (const auto& [rate, first, second] : expansions) {
    for (const bool below : {true, false}) {
      Script script{{first, below ? second - 1 : second + 1}};
      Random random = script.stream();
      EXPECT_EQ(ExpThreshold(Dyadic::of(rate)).toss(random), below) << rate;
    }
  }
}

TEST(ExpThreshold, AgreesWithThePlainCoin) {
  Random random(5);
  for (const double rate : {1e-3, 0.6, 3.0}) {
    const ExpThreshold threshold(Dyadic::of(rate));
    double excess = 0;
    for (int i = 0; i < draws; ++i) {
      excess += threshold.toss(random) - exp_coin(Dyadic::of(rate), random);
    }
    EXPECT_NEAR(excess, 0, 4 * std::sqrt(2 * draws * std::exp(-rate) * -std::expm1(-rate)));
  }
}

TEST(Samplers, ExtremeRatesEnd) {
  Random random(4);
  EXPECT_EQ(Geometric(1e300).draw(random), 0);
  EXPECT_EQ(std::abs(add_noise(5, Geometric(1e-300).draw(random))), largest_answer);
  double sizes = 0;
  double squares = 0;
  for (int i = 0; i < 10000; ++i) {
    sizes += static_cast<double>(std::abs(Geometric(1e-15).draw(random))) * 1e-15;
    squares += std::pow(static_cast<double>(DiscreteGaussian(1e15).draw(random)) * 1e-15, 2);
  }
  EXPECT_NEAR(sizes / 10000, 1, 4 * 0.01);
  EXPECT_NEAR(squares / 10000, 1, 4 * std::sqrt(2) * 0.01);
}

TEST(Coins, AWordOnTheThresholdIsSettledByMoreBits) {
  // 10 / 3 lies a third of the way through the word 3.
  for (const std::uint64_t third : {0, 1, 2}) {
    Script script{{3, third << 62}};
    Random random = script.stream();
    EXPECT_EQ(coin(10, 3, random), third == 0);
  }
}

TEST(Rounding, NeverLessensTheNoiseOrWidensAShift) {
  EXPECT_EQ(divide_down(1, 4), 0.25);
  EXPECT_EQ(divide_down(1, 10), std::nextafter(0.1, 0.0));
  EXPECT_EQ(Grid().step_of(0.5) - Grid().step_of(-0.5), 1);
  EXPECT_EQ(Grid::decimal(0.73, {17, 90}).value_of(3), 0.3);
}

}  // namespace
}  // namespace leaklab::exact
