// A saved fit on rows that have no secret.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

class Apply : public testing::Test {
 protected:
  // Fits on 400 people, among whom `size` has a standard deviation of 115.47.
  Outcome fit(const std::string& mechanism, const std::string& source = "") {
    std::string table = "group,size,zip\n";
    for (int row = 0; row < 400; ++row) {
      table += fmt::format("{},{}.5,{}\n", row % 3 == 0 ? "a" : "b", row, row % 2 ? "02139" : "x");
    }
    folder_.write("old.csv", table);
    folder_.write("spec.toml", "[source]\nuse = 'table'\npath = 'old.csv'\nsecret = 'group'\n" +
                                   source + "\n[mechanism]\n" + mechanism);
    return folder_.leaklab({"release", "spec.toml", "--out", "old-out.csv", "--keep-order",
                            "--save-fit", "saved.fit", "--allow-commands"});
  }

  Outcome apply(const std::string& table, std::vector<std::string> flags = {}) {
    folder_.write("new.csv", table);
    flags.insert(flags.begin(), {"apply", "saved.fit", "new.csv", "--out", "out.csv"});
    return folder_.leaklab(flags);
  }

  std::vector<Row> applied() const { return parse_csv(folder_.read("out.csv")); }

  Workspace folder_;
};

const std::string noise = "use = 'gaussian'\nsigma = 0.1\nrelative = true\ncolumns = ['size']\n";

TEST_F(Apply, AddsTheNoiseOfTheFitToRowsThatHaveNoSpread) {
  ASSERT_TRUE(ended(fit(noise), 0));
  constexpr int rows = 4000;
  std::string table = "id;ZIP;size;other\n";
  for (int row = 0; row < rows; ++row) table += fmt::format("{:05};02139;7;secret\n", row);
  ASSERT_TRUE(ended(apply(table, {"--carry", "id"}), 0,
                    {"Released 4000 rows", "carried as they are: id", "nothing was verified",
                     "`release` can load the fit"}));
  double squares = 0;
  std::set<std::string> ids;
  for (const Row& row : applied()) {
    ASSERT_EQ(row.size(), 3);
    ASSERT_EQ(row.at("zip"), "02139");
    ids.insert(row.at("id"));
    squares += std::pow(std::stod(row.at("size")) - 7, 2);
  }
  EXPECT_EQ(ids.size(), rows);
  EXPECT_EQ(*ids.begin(), "00000");
  EXPECT_FALSE(std::ranges::is_sorted(applied(), {}, [](const Row& row) { return row.at("id"); }));
  EXPECT_NEAR(std::sqrt(squares / rows), 11.547, 6 * 11.547 / std::sqrt(2 * rows));
}

TEST_F(Apply, GivesTheFitsOwnRowsWhatItsReleaseDid) {
  for (const char* mechanism :
       {"use = 'generalize'\nk = 40\n", "use = 'merge_funnel'\nmax_leakage = 0.3\n"}) {
    ASSERT_TRUE(ended(fit(mechanism), 0));
    ASSERT_TRUE(ended(apply(folder_.read("old.csv"), {"--keep-order"}), 0));
    EXPECT_EQ(folder_.read("out.csv"), folder_.read("old-out.csv"));
    ASSERT_TRUE(ended(apply("size,zip\n1.5,02139\n"), 0));
    EXPECT_EQ(applied().at(0), parse_csv(folder_.read("old-out.csv")).at(1));
  }
}

TEST_F(Apply, KeepsEachIdWithItsRowWhereGapsAreDropped) {
  ASSERT_TRUE(
      ended(fit("use = 'uniform'\nhalf_width = 1\ncolumns = ['size']", "missing = 'drop'"), 0));
  ASSERT_TRUE(ended(apply("id,size,zip\n1,,x\n200,200,x\n,300,x\n400,400,x\n", {"--carry", "id"}),
                    0, {"missing = \"drop\""}));
  ASSERT_EQ(applied().size(), 3);
  for (const Row& row : applied()) {
    EXPECT_NEAR(std::stod(row.at("size")), row.at("id").empty() ? 300 : std::stod(row.at("id")),
                1.1);
  }
}

TEST_F(Apply, RefusesWhatWouldUndoTheRelease) {
  ASSERT_TRUE(ended(fit(noise), 0));
  const std::string table = "group,size,zip\na,1,x\n";
  EXPECT_TRUE(ended(apply(table, {"--carry", "GROUP"}), 2, {"is the secret"}));
  EXPECT_TRUE(ended(apply(table, {"--carry", "size"}), 2, {"size"}));
  EXPECT_TRUE(ended(apply("zip\nx\n"), 2, {"size"}));
  EXPECT_FALSE(std::filesystem::exists(folder_.path("out.csv")));
  for (const char* input : {"old.csv", "saved.fit"}) {
    const std::string before = folder_.read(input);
    EXPECT_TRUE(ended(folder_.leaklab({"apply", "saved.fit", "old.csv", "--out", input}), 2));
    EXPECT_EQ(folder_.read(input), before);
  }
}

TEST_F(Apply, ANewCategoryNeverBecomesAnAnswerForOthers) {
  const std::string table = "size,zip\n1.5,x\n2.5,Senator\n";
  ASSERT_TRUE(ended(fit("use = 'randomized_response'\ncolumns = ['zip']\n"), 0));
  EXPECT_TRUE(ended(apply(table), 2, {"\"Senator\", which the fit never saw"}));
  EXPECT_TRUE(ended(apply("size,zip\n1.5,x\n"), 0));
  ASSERT_TRUE(ended(fit("use = 'randomized_response'\ncolumns = ['zip']\n"
                        "categories = { zip = ['02139', 'x'] }\n",
                        "missing = 'keep'"),
                    0));
  ASSERT_TRUE(ended(apply(table), 0));
  EXPECT_FALSE(contains(folder_.read("out.csv"), "Senator"));
  ASSERT_TRUE(ended(fit(noise), 0));
  EXPECT_TRUE(ended(apply(table), 0, {"it passes untouched"}));
}

TEST_F(Apply, ALoneGapStaysAGap) {
  ASSERT_TRUE(ended(fit(noise), 0));
  const Outcome outcome = apply("size,zip\n,x\n");
  ASSERT_TRUE(ended(outcome, 0));
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(folder_.read("out.csv"), "size,zip\n,x\n");
}

TEST_F(Apply, RunsAFitsProgramOnlyWithLeave) {
  ASSERT_TRUE(ended(fit("use = 'command'\nprogram = ['cat']\n"), 0));
  EXPECT_TRUE(ended(apply("size,zip\n1.5,x\n"), 2, {"--allow-commands"}));
  EXPECT_TRUE(ended(apply("size,zip\n1.5,x\n", {"--allow-commands"}), 0));
}

TEST_F(Apply, SaysHowToRenewAnOlderFit) {
  const std::string fixtures = source_dir() / "tests/fixtures/";
  const auto from = [&](const std::string& file) {
    return folder_.leaklab({"apply", file, fixtures + "people.csv", "--out", "out.csv"});
  };
  EXPECT_TRUE(ended(from(fixtures + "version-1-noise.fit"), 2, {"earlier leaklab", "load_fit"}));
  ASSERT_TRUE(ended(
      folder_.leaklab({"release", fixtures + "version-1-noise.toml", "--out", "a.csv", "--load-fit",
                       fixtures + "version-1-noise.fit", "--save-fit", "new.fit"}),
      0));
  EXPECT_TRUE(ended(from("new.fit"), 0, {"Released 200 rows"}));
}

}  // namespace
}  // namespace leaklab::test
