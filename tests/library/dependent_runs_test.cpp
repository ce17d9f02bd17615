// Series and many rows a person, in fits, attacks and releases.
#include "library/dependent_rows.hpp"

namespace leaklab::test {
namespace {

class DependentRuns : public DependentRows {};

TEST_F(DependentRuns, NoPersonIsBothFittedOnAndJudged) {
  const Numbers person = persons(30, 10);
  const Data table = Data().add("x", person).add("s", signs(visits(person, 1))).add("who", person);
  const RunOutcome outcome =
      session.run({.spec = spec(table, "group = 'who'",
                                "[[mechanism]]\nuse = 'witness'\n[[measure]]\nuse = 'witness'")});
  ASSERT_EQ(Witness::seen.size(), 2U);
  EXPECT_EQ(Witness::seen[0].size() + Witness::seen[1].size(), person.size());
  for (const double one : Witness::seen[0]) EXPECT_FALSE(Witness::seen[1].contains(one));
  EXPECT_EQ(outcome.results.cells.at(0).rows.at(0).interval, Interval::none);
}

TEST_F(DependentRuns, AFitKeepsItsDistanceFromTheJudgedTimes) {
  const Data table = Data().add("t", times(2000)).add("s", signs(series(2000, 0.9)));
  session.run({.spec = spec(table, "serial = true",
                            "[[mechanism]]\nuse = 'witness'\n[[measure]]\nuse = 'witness'")});
  ASSERT_EQ(Witness::seen.size(), 2U);
  for (const double time : Witness::seen[0]) {
    EXPECT_EQ(Witness::seen[1].lower_bound(time - 10), Witness::seen[1].upper_bound(time + 10));
  }
}

TEST_F(DependentRuns, AnAttackGainsNothingByRecognisingAPerson) {
  const Numbers person = persons(200, 8);
  const Data table = Data()
                         .add("x", visits(person, 0.9999))
                         .add("y", visits(person, 0.9999))
                         .add("s", signs(visits(person, 1)))
                         .add("who", person);
  const auto accuracy = [&](const std::string& keys) {
    return session.run({.spec = spec(table, keys, "[[measure]]\nuse = 'attack'")})
        .results.cells.at(0)
        .rows.at(0);
  };
  const auto fooled = accuracy("data = ['x', 'y']");
  EXPECT_GT(fooled.low, 0.8);
  EXPECT_TRUE(contains(fooled.message, "do not look independent"));
  const auto honest = accuracy("group = 'who'");
  // A quarter of the people are scored, and unequal sizes cost a quarter of those.
  EXPECT_NEAR(honest.value, 0.5, tolerance_of_share(0.5, 37));
  EXPECT_GT(honest.high - honest.low, 2 * 0.5 / std::sqrt(50));
}

TEST_F(DependentRuns, AReleaseLeavesTheGroupOutAndWarnsOfWhatIsOnlyOfOneRow) {
  const Numbers person = persons(100, 5);
  const Data table =
      Data().add("who", person).add("x", visits(person, 0.5)).add("s", signs(visits(person, 1)));
  for (const std::string mechanism :
       {"use = 'gaussian'", "use = 'laplace'\nepsilon = 1\nbounds = { x = [-3, 3] }"}) {
    const Release release =
        session.release({.spec = spec(table, "group = 'who'", "[[mechanism]]\n" + mechanism)});
    EXPECT_EQ(release.table.view().names(), std::vector<std::string>{"x"});
    EXPECT_EQ(release.claim.has_value(), contains(mechanism, "epsilon"));
    EXPECT_TRUE(std::ranges::any_of(
        release.warnings, [](const auto& warning) { return contains(warning.text, " row"); }));
  }
}

}  // namespace
}  // namespace leaklab::test
