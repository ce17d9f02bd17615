#include <gtest/gtest.h>

#include "support/fitted.hpp"

namespace leaklab::test {
namespace {

std::vector<std::string> labels_of(const ColumnView& column) {
  std::vector<std::string> labels;
  for (const double code : column.values())
    labels.push_back(column.level(static_cast<std::size_t>(code)));
  return labels;
}

void measure(Lab& lab, const Mechanism& mechanism, FrameView secret, FrameView data) {
  const Frame release = mechanism.apply(data, lab.context());
  lab.measure("anonymity").measure({.secret = secret, .release = release}, lab.context());
}

Sample random_table(Lab& lab, std::size_t rows) {
  std::vector<std::vector<double>> columns(4, std::vector<double>(rows));
  for (std::size_t row = 0; row < rows; ++row) {
    columns[0][row] = lab.random().normal();
    columns[1][row] = static_cast<double>(lab.random().below(4));
    columns[2][row] = static_cast<double>(lab.random().below(7));
    columns[3][row] = static_cast<double>(lab.random().below(columns[0][row] > 0.5 ? 2 : 4));
  }
  Sample table{categories(columns[3], "s"), numbers({columns[0], columns[1]}), {}};
  table.data.builder().copy(categories(columns[2]));
  return table;
}

TEST(Generalize, CutsAtMediansAndCoversNumbersThatItNeverSaw) {
  Lab lab;
  const Sample table{categories(std::vector(8, 0.0)), numbers({{8, 1, 2, 3, 4, 5, 6, 7}}), {}};
  const Frame fresh = numbers({{-100, 2.6, 6, 100}});
  const Mechanism means = fitted(lab, "generalize", {{"k", 2}}, table);
  EXPECT_EQ(values_of(means.apply(fresh, lab.context())[0]), (std::vector{1.5, 3.5, 5.5, 7.5}));
  const Mechanism ranges = fitted(lab, "generalize", {{"k", 2}, {"numbers", "range"}}, table);
  EXPECT_EQ(labels_of(ranges.apply(fresh, lab.context())[0]),
            (std::vector<std::string>{"<= 2.5", "(2.5, 4.5]", "(4.5, 6.5]", "> 6.5"}));
}

TEST(Generalize, PutsACategoryThatItNeverSawInAnExistingGroup) {
  Lab lab;
  const Mechanism mechanism = fitted(lab, "generalize", {{"k", 3}}, table_of({{5, 2, 0, 1}}));
  EXPECT_EQ(labels_of(mechanism.apply(categories({0, 1, 2, 3, 9}, "x"), lab.context())[0]),
            (std::vector<std::string>{"0|2", "1|3", "0|2", "1|3", "0|2"}));
}

TEST(Generalize, MeetsKAndLAndTOnRandomTables) {
  Lab lab;
  for (int trial = 0; trial < 20; ++trial) {
    const Sample table = random_table(lab, 600);
    const int k = 1 + static_cast<int>(lab.random().below(30));
    const int l = 1 + trial % 3;
    const double t = lab.random().uniform(0.2, 0.6);
    measure(lab, fitted(lab, "generalize", {{"k", k}, {"l", l}, {"t", t}}, table), table.secret,
            table.data);
    EXPECT_GE(lab.metric("k").value, k);
    EXPECT_GE(lab.metric("l").value, l);
    EXPECT_LE(lab.metric("t").value, t);
    EXPECT_GT(lab.metric("groups").value, 4);
  }
}

TEST(Generalize, RefusesWhatNoGroupingCanMeet) {
  Lab lab;
  const Sample table = table_of({{3, 1}, {1, 3}});
  EXPECT_THROW(fitted(lab, "generalize", {{"k", 9}}, table), BadInput);
  EXPECT_THROW(fitted(lab, "generalize", {{"k", 1}, {"l", 3}}, table), BadInput);
}

TEST(Generalize, SavesAndLoadsItsFit) {
  Lab lab;
  const Mechanism mechanism = fitted(lab, "generalize", {}, random_table(lab, 300));
  expect_state_survives(lab, "generalize", mechanism, random_table(lab, 100).data);
}

TEST(Generalize, KeepsKOnTheWholeCensusWhenFittedOnHalf) {
  if (!census_file()) GTEST_SKIP() << "the census table is not here";
  Lab lab;
  const Frame secret = census_columns({"sex"});
  const Frame data = census_data();
  const Settings settings{{"k", 10}, {"l", 2}};
  measure(lab, fitted(lab, "generalize", settings, halves(lab, secret, data).first), secret, data);
  EXPECT_GE(lab.metric("k").value, 10);
  EXPECT_EQ(lab.metric("l").value, 2);
  EXPECT_GT(lab.metric("groups").value, 500);
}

}  // namespace
}  // namespace leaklab::test
