// Files that users stored, in each format version. Every later build must open them: never write
// them again, but add files of new versions beside them.
#include <array>

#include "end_to_end/examples.hpp"
#include "store/store.hpp"

namespace leaklab::test {
namespace {

std::string fixture(const std::string& name) { return source_dir() / "tests/fixtures" / name; }

TEST(Fixtures, VersionOneResultsOpenWhole) {
  const Workspace folder;
  const std::vector<Row> then = parse_csv(host::read_file(fixture("version-1-export.csv")));
  std::vector<Row> now = folder.exported(fixture("version-1.h5"));
  for (Row& row : now) {
    EXPECT_EQ(row.at("evidence"), row.at("status") == "ok" ? "estimate" : "");
    std::erase_if(row, [&](const auto& column) { return !then.front().contains(column.first); });
  }
  EXPECT_EQ(now, then);
  const Results results = host::load_results(fixture("version-1.h5"));
  EXPECT_EQ(results.retired.size(), 4);
  EXPECT_EQ(results.cells.at(0).curves.at(0).x.size(), 3);
  EXPECT_TRUE(contains(host::field(results.provenance, "spec"), "scale = [0.5, 1]"));
}

// Three of its cells are in the file, and four in the journal of a run that was killed.
TEST(Fixtures, VersionOneTuningKeepsOnlyTheConfidenceThatItEarned) {
  const Workspace folder;
  const auto then = parse_csv(host::read_file(fixture("version-1-stopped-export.csv")));
  std::vector<Row> now = folder.exported(fixture("version-1-stopped.h5"));
  for (const Row& row : where(now, "mechanism", "bounded")) {
    EXPECT_EQ(row.at("tuning.verdict"), "met");
    EXPECT_EQ(row.at("tuning.high"), "0.1");
    EXPECT_EQ(row.at("tuning.confidence"), "0.8");
    EXPECT_EQ(row.at("tuning.about"), "group");
  }
  for (const Row& row : where(now, "mechanism", "estimated")) {
    EXPECT_EQ(row.at("tuning.verdict"), row.at("status") == "ok" ? "unverified" : "not met");
  }
  for (Row& row : now) {
    std::erase_if(row, [&](const auto& column) { return !then.front().contains(column.first); });
  }
  EXPECT_EQ(now, then);
  // The frontier has the cell's own bracket, and not its budget of 0.1.
  EXPECT_TRUE(ended(folder.leaklab({"compare", fixture("version-1-stopped.h5")}), 0,
                    {"0.0872  upper bound", "at 75% confidence"}));
}

TEST(Fixtures, VersionTwoResultsOpenWholeWithTheirJournal) {
  const Workspace folder;
  const auto then = parse_csv(host::read_file(fixture("version-2-stopped-export.csv")));
  std::vector<Row> now = folder.exported(fixture("version-2-stopped.h5"));
  for (Row& row : now) {
    std::erase_if(row, [&](const auto& column) { return !then.front().contains(column.first); });
  }
  EXPECT_EQ(now, then);
}

TEST(Fixtures, VersionTwoFitsStillKnowTheirTable) {
  const Workspace folder;
  for (const auto& [name, unseen] :
       {std::pair<std::string, std::string>{"noise", "0.0842 to 0.0855"},
        {"generalize", "0.2035 to 0.2035"}}) {
    EXPECT_TRUE(
        ended(folder.leaklab({"release", fixture("version-1-" + name + ".toml"), "--out", "out.csv",
                              "--load-fit", fixture("version-2-" + name + ".fit")}),
              0, {unseen + " nats on the 100 rows that the fit did not see"}));
  }
}

TEST(Fixtures, VersionThreeFitsApplyWithWhatWasFoundOfThem) {
  const Workspace folder;
  for (const auto& [name, unseen, certified] :
       {std::array<std::string, 3>{"noise", "0.0842 to 0.0855", "0.508"},
        {"resample", "0.1729 to 0.1729", "0.678"}}) {
    EXPECT_TRUE(ended(folder.leaklab({"apply", fixture("version-3-" + name + ".fit"),
                                      fixture("people.csv"), "--out", name + ".csv"}),
                      0,
                      {"Released 200 rows", unseen + " nats on the 100 rows that the fit did not",
                       "leakage about group: at most " + certified}));
  }
}

TEST(Fixtures, AVersionOneFitWarnsOfWhatItsUnseenRowsWouldShow) {
  const Workspace folder;
  const auto release = [&](const std::string& budget) {
    return folder.leaklab({"release", fixture("version-1-optimal_funnel.toml"), "--out", "out.csv",
                           "--load-fit", fixture("version-1-optimal_funnel.fit"), "--max-leakage",
                           budget});
  };
  // It leaks 0.1481 on the table, and 0.1505 on the half that it did not see.
  EXPECT_TRUE(ended(release("0.149"), 0, {"of format 1, does not know its table"}));
  EXPECT_FALSE(contains(release("0.6").err, "format 1"));
}

TEST(Fixtures, VersionOneFitsLeakWhatTheyDidWhenSaved) {
  const Workspace folder;
  for (const auto& [name, leakage] : {std::pair<std::string, double>{"noise", 0.0798},
                                      {"generalize", 0.2082},
                                      {"merge_funnel", 0.0004},
                                      {"optimal_funnel", 0.1481},
                                      {"neural_funnel", 0.1231}}) {
    const Outcome outcome =
        folder.leaklab({"release", fixture("version-1-" + name + ".toml"), "--out", "out.csv",
                        "--load-fit", fixture("version-1-" + name + ".fit")});
    ASSERT_TRUE(ended(outcome, 0)) << name;
    // Two brackets of one value are no further apart than their widths, each under 0.0015 here.
    EXPECT_NEAR(number_after(outcome.out, "about group\n"), leakage, 0.003) << name;
  }
}

}  // namespace
}  // namespace leaklab::test
