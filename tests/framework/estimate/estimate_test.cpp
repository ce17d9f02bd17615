#include "estimate/estimate.hpp"

#include <gtest/gtest.h>

#include "estimate/shuffle.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

TEST(Shuffler, PermutesOnlyWithinEqualGivenValues) {
  Random random(1);
  std::vector<double> codes(500);
  for (double& code : codes) code = static_cast<double>(random.below(7));
  const host::Shuffler shuffler(categories(codes), codes.size());
  std::vector<std::size_t> order = shuffler.draw(random);
  EXPECT_TRUE(shuffler.exact());
  EXPECT_FALSE(std::ranges::is_sorted(order));
  for (std::size_t row = 0; row < order.size(); ++row) EXPECT_EQ(codes[order[row]], codes[row]);
  std::ranges::sort(order);
  EXPECT_EQ(std::ranges::adjacent_find(order), order.end());
}

TEST(Permutations, RejectATrueIndependenceAtTheStatedRate) {
  constexpr std::size_t trials = 400;
  Lab lab;
  for (const bool conditional : {false, true}) {
    std::vector<double> rejected;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      std::vector<std::vector<double>> columns(3);
      for (int row = 0; row < 100; ++row) {
        const double cause = conditional ? lab.random().normal() : 0;
        columns[0].push_back(cause + lab.random().normal());
        columns[1].push_back(cause + lab.random().normal());
        columns[2].push_back(cause);
      }
      const Frame table = numbers(columns);
      const FrameView all = table;
      const auto found = host::answer({.estimator = "gaussian", .permutations = 9, .seed = trial},
                                      all.slice_columns(0, 1), all.slice_columns(1, 1),
                                      all.slice_columns(2, conditional ? 1 : 0), lab.host(), 1);
      rejected.push_back(found.p_value <= 0.2 ? 1 : 0);
    }
    EXPECT_NEAR(mean(rejected), 0.2, tolerance_of_share(0.2, trials)) << conditional;
  }
}

}  // namespace
}  // namespace leaklab::test
