// What `generalize` promises of a whole table, alone and as a step of a chain.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "stages/chain.hpp"
#include "support/fitted.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

// Two groups at k = 4: up to 4, and above.
Sample eight_people() {
  return {categories({0, 1, 0, 1, 0, 1, 0, 1}, "s"), numbers({{1, 2, 3, 4, 5, 6, 7, 8}}), {}};
}

std::string refusal(Lab& lab, const Mechanism& mechanism, FrameView secret, FrameView data) {
  return error_of<std::runtime_error>(
      [&] { mechanism.check_promises(secret, data, lab.context()); });
}

Mechanism fitted_chain(Lab& lab, std::vector<host::Step> steps, const Sample& rows) {
  Mechanism mechanism = host::chain(std::move(steps));
  mechanism.prepare(rows.data, lab.context());
  mechanism.fit(rows.secret, rows.data, {}, lab.context());
  return mechanism;
}

TEST(Promises, AreReportedAsCountedOnTheRowsGiven) {
  Lab lab;
  const Sample table = eight_people();
  const Mechanism groups = fitted(lab, "generalize", {{"k", 3}, {"l", 2}}, table);
  EXPECT_EQ(refusal(lab, groups, table.secret, table.data), "no error");
  EXPECT_EQ(lab.metric("k").value, 4);
  EXPECT_EQ(lab.metric("l").value, 2);
  EXPECT_EQ(lab.metric("t").value, 0);
  EXPECT_EQ(lab.metric("k").evidence.kind, Evidence::Kind::exact);
  EXPECT_EQ(lab.metric("k").evidence.law, Evidence::Law::table);
}

TEST(Promises, AMissedKOrLIsRefusedWithTheRowsAffected) {
  Lab lab;
  const Mechanism groups = fitted(lab, "generalize", {{"k", 3}, {"l", 2}}, eight_people());
  EXPECT_EQ(refusal(lab, groups, categories({0, 1, 0, 1, 0}), numbers({{1, 2, 3, 7, 8}})),
            "k is 2, not the 3 asked for: 2 of 5 rows are in smaller groups");
  EXPECT_EQ(lab.metric("k").value, 2);
  EXPECT_EQ(refusal(lab, groups, categories({0, 1, 0, 1, 1, 1}), numbers({{1, 2, 3, 6, 7, 8}})),
            "l is 1, not the 2 asked for: 3 of 6 rows are in groups with fewer known secrets");
}

TEST(Promises, AMissedTIsAWarning) {
  Lab lab;
  const Sample table = eight_people();
  const Mechanism groups = fitted(lab, "generalize", {{"k", 3}, {"t", 0.1}}, table);
  EXPECT_EQ(refusal(lab, groups, categories({0, 0, 0, 1, 0, 1, 1, 1}), table.data), "no error");
  EXPECT_TRUE(lab.warned("t is 0.25, not the 0.1 asked for: 8 of 8 rows"));
}

TEST(Promises, EachGroupHoldsLKnownSecretsWhereSomeAreMissing) {
  Lab lab;
  std::vector<double> ages;
  std::vector<double> debts;
  for (int row = 0; row < 400; ++row) {
    ages.push_back(row);
    debts.push_back(row % 4 == 0 ? 0 : 1 + row / 30 % 2);
  }
  Sample table{{}, numbers({ages}), {}};
  table.secret.add("debt", debts, ColumnType::categorical, {LEAKLAB_GAP, "no", "yes"});
  const Frame release =
      fitted(lab, "generalize", {{"k", 4}, {"l", 2}}, table).apply(table.data, lab.context());
  std::map<double, std::set<double>> known;
  for (std::size_t row = 0; row < debts.size(); ++row) {
    auto& of_group = known[release[0][row]];
    if (debts[row] != 0) of_group.insert(debts[row]);
  }
  EXPECT_GE(known.size(), 4U);
  for (const auto& [group, secrets] : known) EXPECT_EQ(secrets.size(), 2U) << group;
  EXPECT_THROW(fitted(lab, "generalize", {{"l", 3}}, table), BadInput);
}

TEST(Promises, WithoutAnLAGroupMayHoldOnlyGaps) {
  Lab lab;
  Sample table{{}, eight_people().data, {}};
  table.secret.add("s", {0, 0, 0, 0, 1, 1, 1, 1}, ColumnType::categorical, {LEAKLAB_GAP, "yes"});
  const Mechanism groups = fitted(lab, "generalize", {{"k", 4}}, table);
  EXPECT_EQ(refusal(lab, groups, table.secret, table.data), "no error");
  EXPECT_EQ(lab.metric("k").value, 4);
  EXPECT_EQ(lab.metric("l").value, 0);
}

TEST(Promises, OfSomeColumnsSaySoAndGiveTheWholeRowsToo) {
  Lab lab;
  Sample table = eight_people();
  table.data.add("town", {0, 0, 0, 1, 2, 2, 2, 2});
  const Mechanism groups =
      fitted_chain(lab, {{lab.mechanism("generalize", {{"k", 4}}), {"x1"}}}, table);
  EXPECT_EQ(refusal(lab, groups, table.secret, table.data), "no error");
  EXPECT_EQ(lab.metric("k over x1").value, 4);
  EXPECT_EQ(lab.metric("k over whole rows").value, 1);
  EXPECT_ANY_THROW(lab.metric("k"));
  EXPECT_TRUE(lab.warned("holds only over x1"));
  EXPECT_TRUE(lab.warned("1 of 8 rows are alone"));
  EXPECT_TRUE(contains(refusal(lab, groups, table.secret.view().head(5), table.data.view().head(5)),
                       "k is 1, not the 4"));
  EXPECT_EQ(lab.metric("k over x1").value, 1);
}

TEST(Promises, AfterNoiseAreThoseOfTheReleaseThatWasDrawn) {
  Lab lab;
  const Sample table{categories(std::vector(200, 0.0)), numbers({std::vector(200, 0.0)}), {}};
  const Mechanism groups = fitted_chain(
      lab, {{lab.mechanism("laplace"), {}}, {lab.mechanism("generalize", {{"k", 50}}), {}}}, table);
  std::set<double> seen;
  for (int draw = 0; draw < 10; ++draw) {
    const Frame release = groups.apply(table.data, lab.context());
    std::map<double, double> sizes;
    for (const double value : values_of(release[0])) ++sizes[value];
    double smallest = 200;
    for (const auto& [value, size] : sizes) smallest = std::min(smallest, size);
    EXPECT_EQ(refusal(lab, groups, table.secret, table.data) == "no error", smallest >= 50);
    EXPECT_EQ(lab.metric("k").value, smallest);
    seen.insert(smallest);
  }
  EXPECT_GT(seen.size(), 1U);
}

TEST(Promises, AreNotOfferedByAChainWhoseStepsMakeNone) {
  Lab lab;
  EXPECT_FALSE(host::chain({}).has(LEAKLAB_ABILITY_PROMISES));
  EXPECT_FALSE(host::chain({{lab.mechanism("laplace"), {"x1"}}}).has(LEAKLAB_ABILITY_PROMISES));
}

}  // namespace
}  // namespace leaklab::test
