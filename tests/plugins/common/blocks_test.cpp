// Errors, folds and trades over blocks of rows, and the fit by pieces.
#include "tally/blocks.hpp"

#include <gtest/gtest.h>

#include <set>

#include "dependent/trades.hpp"
#include "learners/pieces.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

dependent::Layout random_groups(Random& random) {
  std::vector<double> codes;
  for (int group = 0; group < 30; ++group) codes.insert(codes.end(), 1 + random.below(20), group);
  random.shuffle(codes);
  return dependent::layout_of(categories(codes), false, codes.size());
}

TEST(Blocks, CopiesOfARowAddNothingToAMeansPrecision) {
  const std::vector<double> values{1, 1, 2, 2, 6, 6};
  const Blocks blocks{{0, 0, 1, 1, 2, 2}, 3, {0, 0, 1, 1, 2, 2}};
  const tally::MeanError found = tally::mean_error(values, blocks);
  EXPECT_DOUBLE_EQ(found.error, std::sqrt(7.0 / 3));
  EXPECT_NEAR(found.margin(), 4.302653 * found.error, 1e-5);
}

TEST(Blocks, FoldsSplitNone) {
  Random random(1);
  const Blocks blocks = dependent::blocks_of(random_groups(random), {});
  const auto folds = tally::folds_of(blocks, blocks.of_row.size(), 5, random);
  std::set<std::pair<std::size_t, std::size_t>> met;
  for (std::size_t row = 0; row < folds.size(); ++row) met.emplace(blocks.of_row[row], folds[row]);
  EXPECT_EQ(met.size(), blocks.count);
  EXPECT_EQ(std::set(folds.begin(), folds.end()).size(), 5U);
}

TEST(Trades, MoveWholeGroupsAndUseEachRowOnce) {
  Random random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const dependent::Layout whole = random_groups(random);
    const dependent::Layout layout = whole.of_rows(dependent::rows_to_trade(whole));
    const auto& group = layout.groups.of_row;
    EXPECT_GE(3 * group.size(), 2 * whole.groups.of_row.size());
    const std::vector<std::size_t> order = dependent::Trades(layout).draw(random);
    std::set<std::pair<std::size_t, std::size_t>> met;
    for (std::size_t row = 0; row < order.size(); ++row) met.emplace(group[row], group[order[row]]);
    EXPECT_EQ(met.size(), whole.groups.count);
    EXPECT_TRUE(std::ranges::any_of(met, [](auto pair) { return pair.first != pair.second; }));
    EXPECT_EQ(std::set(order.begin(), order.end()).size(), order.size());
  }
}

TEST(Pieces, FindAStepAKinkAndAProductButNothingInNoise) {
  constexpr std::size_t rows = 1000;
  Random random(3);
  std::vector<std::vector<double>> inputs(3, std::vector<double>(rows));
  std::vector<double> truth;
  std::vector<double> noise;
  std::vector<double> target;
  for (std::size_t row = 0; row < rows; ++row) {
    for (auto& input : inputs) input[row] = random.normal();
    truth.push_back((inputs[0][row] > 0.3 ? 1 : 0) + std::abs(inputs[1][row]) +
                    (inputs[0][row] * inputs[2][row]));
    noise.push_back(0.1 * random.normal());
    target.push_back(truth.back() + noise.back());
  }
  const learners::Pieces found = learners::fit_pieces(numbers(inputs), target);
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row)
    squares += std::pow(found.values[row] - truth[row], 2);
  // A smooth fit misses the step by more than the noise.
  EXPECT_LT(squares / rows, 0.1 * 0.1 / 2);
  EXPECT_EQ(learners::fit_pieces(numbers(inputs), noise).count, 0U);
}

}  // namespace
}  // namespace leaklab::test
