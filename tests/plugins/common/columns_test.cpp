#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <leaklab/random.hpp>
#include <map>
#include <numeric>

#include "columns/groups.hpp"
#include "columns/inputs.hpp"
#include "columns/order.hpp"
#include "columns/transform.hpp"

namespace leaklab::columns {
namespace {

using Numbers = std::vector<double>;

template <class Draw>
Numbers drawn(std::size_t rows, Draw draw) {
  Numbers values(rows);
  std::ranges::generate(values, draw);
  return values;
}

TEST(Order, EqualsAStableSort) {
  Random random(1);
  const Numbers extremes{0.0, -0.0, 1e308, -1e308, 5e-324, 1, 1 + 1e-15};
  for (const std::size_t rows : {0, 1, 255, 256, 5000}) {
    for (const Numbers& values : {drawn(rows, [&] { return random.normal(); }),
                                  drawn(rows, [&] { return 1e9 + std::round(random.normal()); }),
                                  drawn(rows, [&] { return std::exp(90 * random.normal()); }),
                                  drawn(rows, [&] { return extremes[random.below(7)]; })}) {
      std::vector<Row> expected(rows);
      std::iota(expected.begin(), expected.end(), Row{0});
      std::ranges::stable_sort(expected, [&](Row i, Row j) { return values[i] < values[j]; });
      EXPECT_EQ(sorted(values).rows, expected);
      EXPECT_EQ(sorted(values).values, gather<double>(values, expected));
    }
  }
}

TEST(Standardised, IgnoresOffsetAndUnit) {
  for (const Numbers& values : {Numbers{-1, 0, 1}, Numbers{1e15, 1e15 + 1, 1e15 + 2},
                                Numbers{-1.7e308, 0, 1.7e308}, Numbers{0, 5e-324, 1e-323}}) {
    const Numbers standard = standardised(values);
    EXPECT_NEAR(standard[0], -std::sqrt(1.5), 1e-15);
    EXPECT_NEAR(standard[1], 0, 1e-15);
    EXPECT_NEAR(standard[2], std::sqrt(1.5), 1e-15);
  }
  EXPECT_EQ(standardised(Numbers(3, 0.1)), Numbers(3, 0));
}

TEST(NormalScores, GiveTiesTheirMiddleRank) {
  const Numbers scores = normal_scores(Numbers{7, 1e9, 7, -3});
  EXPECT_EQ(scores[0], 0);
  EXPECT_EQ(scores[2], 0);
  EXPECT_NEAR(scores[1], 1.150349, 1e-6);
  EXPECT_NEAR(scores[3], -1.150349, 1e-6);
}

TEST(Indicators, SkipCategoriesThatDoNotOccur) {
  EXPECT_EQ(indicators(Numbers{5, 0, 5}), (Table{{0, 1, 0}, {1, 0, 1}}));
}

TEST(Groups, CrossingSeparatesExactlyTheDistinctPairs) {
  Random random(2);
  for (const std::uint64_t levels : {1, 3, 40}) {
    const auto code = [&] { return static_cast<double>(random.below(levels)); };
    const Table codes{drawn(500, code), drawn(500, code)};
    const Groups groups = groups_of_codes(views_of(codes), 500);
    std::map<std::pair<double, double>, std::vector<Row>> expected;
    for (Row row = 0; row < 500; ++row) expected[{codes[0][row], codes[1][row]}].push_back(row);
    EXPECT_EQ(groups.count, expected.size());
    const Members members(groups);
    for (const auto& [pair, rows] : expected) {
      EXPECT_TRUE(std::ranges::equal(members[groups.of_row[rows.front()]], rows));
    }
  }
}

Table with_copies(Table table, std::size_t copied) {
  for (Numbers& values : table) {
    const Numbers original = values;
    values.insert(values.end(), original.data(), original.data() + copied);
  }
  return table;
}

TEST(Duplicates, TellCopiesFromCoarseColumns) {
  Random random(3);
  constexpr std::size_t rows = 10000;
  for (const double steps : {3.0, 30.0, 1000.0, 1e12}) {
    const auto rounded = [&] { return std::round(steps * random.normal()); };
    const Table pair{drawn(rows, rounded), drawn(rows, rounded)};
    const Table labelled{pair[0],
                         drawn(rows, [&] { return static_cast<double>(random.below(2)); })};
    for (const Table& table : {pair, labelled}) {
      const Table doubled = with_copies(table, rows);
      const Table partly_copied = with_copies(table, rows / 5);
      EXPECT_FALSE(has_copied_rows(views_of(table))) << steps;
      EXPECT_TRUE(has_copied_rows(views_of(doubled))) << steps;
      EXPECT_TRUE(steps < 1e12 || has_copied_rows(views_of(partly_copied)));
    }
  }
  const auto mostly_zero = [&] { return random.below(4) == 0 ? random.normal() : 0; };
  const Table inflated{drawn(rows, mostly_zero), drawn(rows, mostly_zero)};
  EXPECT_FALSE(has_copied_rows(views_of(inflated)));
  const Numbers code = drawn(rows, [&] { return static_cast<double>(random.below(100)); });
  EXPECT_FALSE(has_copied_rows({code, code}));
}

}  // namespace
}  // namespace leaklab::columns
