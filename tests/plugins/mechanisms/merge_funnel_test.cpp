#include <gtest/gtest.h>

#include <numbers>

#include "support/fitted.hpp"

namespace leaklab::test {
namespace {

TEST(MergeFunnel, PairsValuesThatPointToOppositeSecrets) {
  Lab lab;
  const Sample table = table_of({{90, 60, 40, 10}, {10, 40, 60, 90}});
  const Mechanism merged =
      fitted(lab, "merge_funnel", {{"max_leakage", 1e-6}, {"margin", 0}}, table);
  EXPECT_NEAR(bracket_of(lab, merged, table, Quantity::leakage).high, 0, 1e-9);
  EXPECT_NEAR(bracket_of(lab, merged, table, Quantity::utility).value, std::numbers::ln2, 1e-9);
  EXPECT_EQ(merged.apply(table.data, lab.context())[0].levels(),
            (std::vector<std::string>{"0|3", "1|2"}));
}

TEST(MergeFunnel, KeepsAllOrNothingOfABit) {
  const Sample table = table_of({{450, 50}, {50, 450}});
  for (const auto& [budget, utility] : {std::pair{0.6, std::numbers::ln2}, {0.3, 0.0}}) {
    Lab lab;
    const Mechanism merged = fitted(lab, "merge_funnel", {{"max_leakage", budget}}, table);
    EXPECT_NEAR(bracket_of(lab, merged, table, Quantity::utility).value, utility, 1e-9);
    EXPECT_EQ(lab.warned("keeps nothing"), utility == 0);
    EXPECT_EQ(lab.metric("leakage").evidence.kind, Evidence::Kind::estimate);
    EXPECT_EQ(lab.metric("leakage").evidence.law, Evidence::Law::table);
  }
}

TEST(MergeFunnel, MeetsItsBudgetOnTheOtherHalfOfRandomTables) {
  Lab lab;
  int missed = 0;
  for (int trial = 0; trial < 100; ++trial) {
    Counts counts(2 + trial % 3, std::vector<int>(30));
    for (auto& row : counts) {
      for (int& count : row) count = static_cast<int>(60 * lab.random().exponential());
    }
    const Sample table = table_of(counts);
    const auto [seen, unseen] = halves(lab, table.secret, table.data);
    const Mechanism merged = fitted(lab, "merge_funnel", {{"max_leakage", 0.05}}, seen);
    missed += bracket_of(lab, merged, unseen, Quantity::leakage).high > 0.05 ? 1 : 0;
    EXPECT_GT(bracket_of(lab, merged, unseen, Quantity::utility).low, 1);
  }
  EXPECT_LE(missed, 5);
}

TEST(MergeFunnel, MeetsATightBudgetOnUnseenCensusRows) {
  if (!census_file()) GTEST_SKIP() << "the census table is not here";
  Lab lab;
  const auto [seen, unseen] = halves(lab, census_columns({"sex"}), census_data());
  const Mechanism merged = fitted(lab, "merge_funnel", {{"max_leakage", 0.02}}, seen);
  EXPECT_LE(bracket_of(lab, merged, unseen, Quantity::leakage).high, 0.02);
  EXPECT_GT(bracket_of(lab, merged, unseen, Quantity::utility).low, 3);
  expect_state_survives(lab, "merge_funnel", merged, unseen.data.view().head(100));
}

}  // namespace
}  // namespace leaklab::test
