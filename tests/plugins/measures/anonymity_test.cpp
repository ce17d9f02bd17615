#include <gtest/gtest.h>

#include "support/lab.hpp"

namespace leaklab::test {
namespace {

void measure(Lab& lab, FrameView secret, FrameView release) {
  lab.measure("anonymity").measure({.secret = secret, .release = release}, lab.context());
}

TEST(Anonymity, FindsTheWorstGroup) {
  Lab lab;
  measure(lab, categories({0, 1, 0, 2, 2, 1, 0, 0}),
          numbers({{1, 1, 1, 1, 1, 2, 2, 2}, {0, 0, 0, 5, 5, 0, 0, 0}}));
  EXPECT_EQ(lab.metric("k").value, 2);
  EXPECT_EQ(lab.metric("l").value, 1);
  EXPECT_DOUBLE_EQ(lab.metric("t").value, 0.75);
  EXPECT_EQ(lab.metric("groups").value, 3);
  EXPECT_EQ(lab.metric("unique_share").value, 0);
}

TEST(Anonymity, TakesAGapForNoSecret) {
  Lab lab;
  Frame secret;
  secret.add("s", {0, 1, 1, 1, 2, 1, 1, 1}, ColumnType::categorical, {"flu", LEAKLAB_GAP, "gout"});
  measure(lab, secret, categories({0, 0, 0, 0, 1, 1, 1, 1}));
  EXPECT_EQ(lab.metric("k").value, 4);
  EXPECT_EQ(lab.metric("l").value, 1);
  EXPECT_DOUBLE_EQ(lab.metric("t").value, 0.5);
  EXPECT_EQ(lab.metric("l").evidence.kind, Evidence::Kind::exact);
  EXPECT_EQ(lab.metric("groups").evidence.law, Evidence::Law::table);

  measure(lab, secret, categories({0, 1, 1, 1, 0, 1, 1, 1}));
  EXPECT_EQ(lab.metric("l").value, 0);
  EXPECT_EQ(lab.metric("t").value, 0);
}

TEST(Anonymity, AGapInOneColumnNeitherMakesASecretNorHidesAnother) {
  Lab lab;
  Frame secret;
  secret.add("illness", {0, 0, 1, 1, 1, 1, 1, 1}, ColumnType::categorical, {"flu", "gout"});
  secret.add("debt", {0, 0, 0, 1, 1, 1, 1, 1}, ColumnType::categorical, {LEAKLAB_GAP, "yes"});
  measure(lab, secret, categories(std::vector(8, 0.0)));
  EXPECT_EQ(lab.metric("l").value, 1);
  // The first group has only flu, which is a quarter of the table.
  measure(lab, secret, categories({0, 0, 1, 1, 1, 1, 1, 1}));
  EXPECT_DOUBLE_EQ(lab.metric("t").value, 0.75);
}

TEST(Anonymity, OrderedDistanceMatchesTheSumOverAllValues) {
  constexpr std::size_t rows = 60;
  constexpr std::size_t values = 12;
  Lab lab;
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<double> secret(rows);
    std::vector<double> group(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      secret[row] = static_cast<double>(row < values ? row : lab.random().below(values));
      group[row] = static_cast<double>(row % 10);
    }
    double worst = 0;
    for (int chosen = 0; chosen < 10; ++chosen) {
      double moved = 0;
      for (std::size_t value = 0; value < values; ++value) {
        double excess = 0;
        for (std::size_t row = 0; row < rows; ++row) {
          if (secret[row] <= static_cast<double>(value))
            excess += (group[row] == chosen ? 10.0 : 0) / rows - 1.0 / rows;
        }
        moved += std::abs(excess) / (values - 1);
      }
      worst = std::max(worst, moved);
    }
    measure(lab, numbers({secret}), categories(group));
    EXPECT_NEAR(lab.metric("t").value, worst, 1e-12);
  }
}

}  // namespace
}  // namespace leaklab::test
