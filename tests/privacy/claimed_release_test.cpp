#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using Words = std::vector<std::string>;

class ClaimedRelease : public testing::Test {
 protected:
  // At this epsilon the noise vanishes.
  static constexpr auto bounded =
      "use = 'laplace'\nepsilon = 1e12\ngrid = 1\nbounds = { x = [0, 30000] }\n";

  Outcome release(const std::string& table, Words flags = {}, const std::string& source = "",
                  const std::string& mechanism = bounded) {
    folder.write("t.csv", table);
    folder.write("spec.toml", "[source]\nuse = 'table'\npath = 't.csv'\nsecret = 's'\n" + source +
                                  "\n[mechanism]\n" + mechanism);
    flags.insert(flags.begin(), {"release", "spec.toml", "--out", "out.csv", "--keep-order"});
    return folder.leaklab(flags);
  }

  static std::string many_rows(const std::string& header = "s,x", const std::string& more = "") {
    std::string table = header + "\n";
    for (int row = 0; row < 60; ++row) {
      table += (row % 2 == 0 ? "F," : "M,") + std::to_string(row % 7) + more + "\n";
    }
    return table;
  }

  static testing::AssertionResult unclaimed(const Outcome& outcome, const std::string& reason) {
    if (outcome.status == 0 && !contains(outcome.out, "epsilon =") && contains(outcome.out, reason))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << outcome.out << outcome.err;
  }

  std::string released() const { return folder.read("out.csv"); }

  Workspace folder;
};

TEST_F(ClaimedRelease, DropsNoRowAndSaysWhatStandsForAnUnreadableCell) {
  const Outcome outcome = release("A title\ns,x\nF,7\n,8\nM,\nM,n/a\nF,9,9\n");
  EXPECT_EQ(released(), "x\n7\n8\n15000\n15000\n15000\n");
  EXPECT_TRUE(contains(outcome.out, "epsilon = "));
  EXPECT_TRUE(contains(outcome.out, "counts as 15000"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(ClaimedRelease, LineBreaksInARowMoveNoOtherAcrossTheFirstOrLastLine) {
  const auto said = [&](const std::string& note, const std::string& lines, const char* rows) {
    const Outcome outcome = release("s,n,x\nF," + note + ",10\nM,b,20\nF,c,30\nTotal,,60\n", {},
                                    "data = 'x'\n" + lines);
    EXPECT_EQ(released(), rows) << note;
    return outcome.out + outcome.err;
  };
  for (const auto& [lines, rows] : {std::pair{"last_line = 4", "x\n10\n20\n30\n"},
                                    std::pair{"first_line = 4", "x\n30\n60\n"}}) {
    for (const char* note : {"\"a\nb\nc\"", "\"\r\n\r\n\"", "\"a\nb, c\""}) {
      EXPECT_EQ(said(note, lines, rows), said("a", lines, rows));
    }
  }
}

TEST_F(ClaimedRelease, ARowOfMarksAloneIsARowBetweenSpacesToo) {
  for (const std::string row : {R"("" "")", "; ,", "| |", " ", R"("")"}) {
    release("s x\nF 10\n" + row + "\n\nF 30\n", {}, "delimiter = 'space'");
    EXPECT_EQ(released(), "x\n10\n15000\n30\n") << row;
  }
}

TEST_F(ClaimedRelease, TheCoarsestGridIsNotCalledTheOnlyOne) {
  EXPECT_TRUE(contains(release("s,x\nF,7\n").out, "on a grid of 1, from"));
  const Outcome two =
      release("s,x,y\nF,1,7\n", {}, "",
              "use = 'laplace'\nepsilon = 1\nbounds = { x = [0, 1], y = [0, 1e3] }");
  EXPECT_TRUE(contains(two.out, " or finer, from"));
}

TEST_F(ClaimedRelease, NoNumberSettlesTheMarksOfTheOthers) {
  release("s,x\nF,21.250\nM,3.125\nF,1.250.000\n");
  EXPECT_EQ(released(), "x\n21\n3\n30000\n");
  release("s,x\nF,21.250\nM,3.125\n", {}, "decimal = 'comma'");
  EXPECT_EQ(released(), "x\n21250\n3125\n");
}

TEST_F(ClaimedRelease, NoDateSettlesTheOrderOfTheOthers) {
  const std::string table = "s,x\nF,01/02/1970\nM,31/01/1970\n";
  release(table);
  EXPECT_EQ(released(), "x\n15000\n15000\n");
  release(table, {}, "dates = 'dmy'");
  EXPECT_EQ(released(), "x\n31\n30\n");
}

TEST_F(ClaimedRelease, KeepsTheFilesOrderOfColumnsAndFindsCategoriesByTheRuleForKeys) {
  release(",b,s,a\n0,TRUE,F,1.10\n1,0,M,1.1\n2,false,M,1.100\n", {}, "",
          "use = 'randomized_response'\nepsilon = 1e9\n"
          "categories = { a = ['1.1', '1.10'], b = ['false', 'true'] }\n");
  EXPECT_EQ(released(), "b,a\ntrue,1.10\nfalse,1.1\nfalse,1.1\n");
}

TEST_F(ClaimedRelease, ATableWithNoRowsGivesAFileWithNone) {
  EXPECT_EQ(release("s,x\n").status, 0);
  EXPECT_EQ(released(), "x\n");
}

TEST_F(ClaimedRelease, AMissingHeaderShowsNoRow) {
  const Outcome outcome = release("Ann,41\nBob,52\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.err, release("").err);
}

TEST_F(ClaimedRelease, TheSecretCannotBeReleasedUnderAnotherSpelling) {
  const Outcome outcome =
      release("s,x\n1,2\n", {}, "data = 'S'", "use = 'geometric'\nbounds = { S = [0, 1] }\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(contains(outcome.err, "one role"));
}

TEST_F(ClaimedRelease, ASavedFitLoadsAndKeepsTheClaim) {
  ASSERT_EQ(release("s,x\nF,7\n", {"--save-fit", "fit"}).status, 0);
  EXPECT_TRUE(contains(release("s,x\nM,8\n", {"--load-fit", "fit"}).out, "epsilon = "));
  EXPECT_EQ(released(), "x\n8\n");
  EXPECT_EQ(release("s,x\nM,8\n", {"--load-fit", "fit", "--set", "mechanism.epsilon=2"}).status, 2);
}

TEST_F(ClaimedRelease, NothingIsClaimedWhereTheDataDecide) {
  EXPECT_TRUE(unclaimed(release(many_rows(), {"--max-leakage", "5"}), "a check of the data"));
  EXPECT_TRUE(unclaimed(release(many_rows("s,x,job", ",cook")), "\"job\""));
  EXPECT_TRUE(unclaimed(
      release(many_rows("s,x,y", ",a"), {}, "target = 'y'\ninclude_target = true"), "untouched"));
  EXPECT_TRUE(unclaimed(release(many_rows(), {}, "", "use = 'geometric'\n"), "not clamped"));
}

TEST_F(ClaimedRelease, StepsThatShareTheTableReleaseItWithNoClaim) {
  const std::string steps =
      "steps = [{ use = 'laplace', epsilon = 1, bounds = { x = [0, 9] } }, "
      "{ use = 'randomized_response', categories = { job = ['cook', 'clerk'] } }]";
  for (const char* data : {"", "data = ['x', 'job']"}) {
    EXPECT_TRUE(unclaimed(release(many_rows("s,x,job", ",cook"), {}, data, steps), "their own"));
  }
}

TEST_F(ClaimedRelease, ASecondNoiseOnOneColumnIsNamedAsTheReason) {
  for (const std::string second : {"'uniform'", "'geometric', bounds = { x = [0, 9] }"}) {
    const std::string steps =
        "steps = [{ use = 'laplace', epsilon = 1, grid = 1, bounds = { x = [0, 9] } }, { use = " +
        second + " }]";
    EXPECT_TRUE(unclaimed(release(many_rows(), {}, "data = 'x'", steps), "their own"));
  }
}

TEST_F(ClaimedRelease, ColumnsByNumberNeedTheSpecToSayWhetherThereIsAHeader) {
  std::string table;
  for (int row = 1; row <= 60; ++row) table += std::to_string(row % 2) + ",2\n";
  folder.write("t.csv", table);
  folder.write("spec.toml",
               "[source]\nuse = 'table'\npath = 't.csv'\nsecret = '1'\n"
               "[mechanism]\nuse = 'geometric'\nbounds = { 2 = [0, 9] }\n");
  Words command{"release", "spec.toml", "--out", "out.csv"};
  EXPECT_TRUE(unclaimed(folder.leaklab(command), "set \"header\""));
  command.insert(command.end(), {"--set", "source.header=false"});
  EXPECT_TRUE(contains(folder.leaklab(command).out, "epsilon = 1"));
  EXPECT_EQ(parse_csv(released()).size(), 60U);
}

TEST_F(ClaimedRelease, NothingIsClaimedForACellOfARunOnTheSameTable) {
  ASSERT_EQ(release(many_rows(), {}, "[measure]\nuse = 'distortion'").status, 0);
  ASSERT_EQ(folder.leaklab({"run", "spec.toml", "--out", "r.h5", "--jobs", "1"}).status, 0);
  const std::string cell = folder.exported("r.h5").at(0).at("cell");
  EXPECT_TRUE(unclaimed(folder.leaklab({"release", "--from", "r.h5", "--cell", cell, "--out", "o"}),
                        "chosen from results"));
}

}  // namespace
}  // namespace leaklab::test
