#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using Words = std::vector<std::string>;
using Numbers = std::vector<double>;

// The number, or the list of numbers, under a key.
Numbers member(const std::string& json, const std::string& key) {
  std::istringstream text(json.substr(json.find('"' + key + "\": ") + key.size() + 4));
  if (text.peek() == '[') text.ignore();
  Numbers numbers;
  for (double number = 0; text >> number; text.ignore()) numbers.push_back(number);
  return numbers;
}

struct QueryCommand : testing::Test {
  Outcome query(Words flags, const std::string& epsilon = "1") {
    flags.insert(flags.begin(), {"query", file, "--epsilon", epsilon, "--json"});
    return folder.leaklab(flags);
  }

  // At this epsilon the chance of any noise is far below 1e-100.
  void expect_exact(const Words& flags, const Numbers& expected) {
    const Outcome outcome = query(flags, "1e15");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Numbers values = member(outcome.out, "value");
    ASSERT_EQ(values.size(), expected.size()) << outcome.out;
    for (std::size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(values[i], expected[i], 1e-3);
  }

  Workspace folder;
  std::string file = "t.csv";
  std::string table =
      folder.write("t.csv", "age,team,who\n10,a,p\n20,a,p\n30,b,p\n40,b,q\n500,c,r\n");
};

TEST_F(QueryCommand, AnswersEachStatisticOnClampedValues) {
  expect_exact({"--count"}, {5});
  expect_exact({"--histogram", "age", "--edges", "-inf,20,40"}, {1, 3});
  expect_exact({"--histogram", "age", "--edges", "0", "35", "50", "--bounds", "0:50"}, {3, 2});
  expect_exact({"--sum", "AGE", "--bounds", "-100:50"}, {150});
  expect_exact({"--mean", "age", "--bounds", "0:50"}, {30});
  expect_exact({"--variance", "age", "--bounds", "0:50"}, {200});
  expect_exact({"--quantile", "age", "--bounds", "0:50", "--q", "0.1,0.5,0.7"}, {10, 30, 40});
}

TEST_F(QueryCommand, SelectsGroupsAndCapsRows) {
  expect_exact({"--count", "--where", "age>=20", "--where", "team != c"}, {3});
  expect_exact({"--count", "--where", "age=20.0"}, {1});
  expect_exact({"--count", "--where", "team<3"}, {0});
  expect_exact({"--count", "--by", "team", "--groups", "b,a,z"}, {2, 2, 0});
  expect_exact({"--count", "--by", "team", "--groups", "a,b", "--user", "who", "--max-rows", "2"},
               {2, 1});
}

TEST_F(QueryCommand, NotesSayWhatIsTakenAsItStands) {
  const auto said = [&](Words flags) {
    flags.insert(flags.begin(), {"query", file, "--epsilon", "1", "--count"});
    return folder.leaklab(flags).out;
  };
  for (const auto& [test, note] : {std::pair{"team=\"a\"", "quotes"},
                                   {"team!='a'", "quotes"},
                                   {"age in {10,20}", "braces"},
                                   {"team=a and age=10", "repeat"},
                                   {"team=a|age>3", "repeat"},
                                   {"team in a,b OR age in 10", "repeat"}}) {
    EXPECT_TRUE(contains(said({"--where", test}), note)) << test;
  }
  for (const char* test : {"team=salt and pepper", "team=<=50K", "team=O'Neil", "team in \"a\""}) {
    EXPECT_FALSE(contains(said({"--where", test}), "taken")) << test;
  }
  EXPECT_TRUE(contains(said({}), "every line below the first"));
  EXPECT_TRUE(contains(said({"--header", "false"}), "every line;"));
  EXPECT_FALSE(contains(said({"--where", "team=a"}), "every line"));
}

TEST_F(QueryCommand, SeveralKeysAnswerEachCombinationHoweverTheyAreTyped) {
  for (Words flags : {Words{"--by", "team", "--groups", "a,b", "--by", "who", "--groups", "p,q,z"},
                      Words{"--by", "team,who", "--groups", "a", "b", "--groups", "p,q", "z"},
                      Words{"--by", "team", "--by", "who", "--groups", "a,b", "--groups", "p,q,z"},
                      Words{"--by", "team", "--groups", "a", "--groups", "b", "--by", "who",
                            "--groups", "p,q,z"}}) {
    flags.emplace_back("--count");
    expect_exact(flags, {2, 0, 0, 1, 1, 0});
    EXPECT_TRUE(contains(query(flags).out,
                         R"("group": [["a", "p"], ["a", "q"], ["a", "z"], ["b", "p"], )"));
  }
  EXPECT_TRUE(contains(query({"--count", "--by", "team,who", "--groups", "a,p"}).err, "for each"));
  const Words one{"--count", "--by", "team", "--groups", "a", "--groups", "b"};
  expect_exact(one, {2, 2});
  EXPECT_TRUE(query(one).out.ends_with("\"group\": [\"a\", \"b\"]}\n"));
}

TEST_F(QueryCommand, AListIsAskedForByInAndAnEqualityStaysOneCell) {
  folder.write("t.csv", "race,pay\n1,<50\n2.0,>50\n3,\n\"1,2\",>50\n1,x\n");
  const std::map<std::string, double> counts{{"race=1,2", 1},          {"race!=1,2", 4},
                                             {"race in 1,2", 3},       {"race IN (1, 2)", 3},
                                             {"race not in [1,2]", 2}, {"race in \"1,2\",3", 2},
                                             {"pay in <50,?", 2},      {"\"pay\" in <50,>50", 3}};
  for (const auto& [test, count] : counts) expect_exact({"--count", "--where", test}, {count});
  const auto said = [&](const std::string& test) {
    return folder.leaklab({"query", file, "--count", "--where", test, "--epsilon", "1"}).out;
  };
  EXPECT_TRUE(contains(said("race=1,2"), "write \"race in 1,2\""));
  EXPECT_TRUE(contains(said("race!=7,8"), "write \"race not in 7,8\""));
  EXPECT_FALSE(contains(said("race in 1,2"), "write"));
}

TEST_F(QueryCommand, ANameMayHoldSignsCommasAndTheWordIn) {
  folder.write("t.csv", "x<y,\"a,b\",p=q,time in bed\n1,\"u,v\",5,7\n0,w,6,8\n1,w,6,9\n");
  for (const char* test : {"x<y=1", "x<y>0", "x<y!=0", "x<y in 1,5", "\"x<y\" >= 1", "a,b=w",
                           "\"p=q\"=6", "time in bed>7", "time in bed in (7,8)"}) {
    expect_exact({"--count", "--where", test}, {2});
  }
  expect_exact({"--count", "--by", "a,b", "--groups", "w,\"u,v\""}, {2, 1});
  expect_exact({"--count", "--by", "a,b", "--groups", "w", "--by", "x<y", "--groups", "0,1"},
               {1, 1});
  expect_exact({"--sum", "x<y", "--bounds", "0:1", "--user", "a,b", "--max-rows", "1"}, {1});
}

TEST_F(QueryCommand, TakesTheSettingsForMarksCommentsAndBlanks) {
  folder.write("t.csv", "% by hand\nage  team\n10\ta\n% 5 a\n -9 a\n30   N\n");
  const Words reading{"--comment", "%", "--delimiter", "whitespace", "--na", "-9", "--na", "N"};
  for (auto [flags, expected] : std::vector<std::pair<Words, Numbers>>{
           {{"--count"}, {3}},
           {{"--mean", "age", "--bounds", "-50:50", "--unreadable", "skip"}, {20}},
           {{"--count", "--where", "age>-10"}, {2}},
           {{"--count", "--by", "team", "--groups", "a,?"}, {2, 1}}}) {
    flags.insert(flags.end(), reading.begin(), reading.end());
    expect_exact(flags, expected);
  }
}

TEST_F(QueryCommand, TheNoiseScalesWithTheRowsOfAPerson) {
  const std::string json = query({"--count", "--user", "who", "--max-rows", "10"}).out;
  EXPECT_EQ(member(json, "high").at(0) - member(json, "value").at(0), 30);
}

TEST_F(QueryCommand, UnreadableCellsTakeAFixedValue) {
  folder.write("t.csv", "age,team\nnan,a\ninf,a\n1e308,a\n?,a\n7,a\n\"8,a\n");
  expect_exact({"--sum", "age", "--bounds", "0:10"}, {17});
  expect_exact({"--sum", "age", "--bounds", "0:10", "--unreadable", "2"}, {23});
  expect_exact({"--mean", "age", "--bounds", "0:10", "--unreadable", "skip"}, {8.5});
}

TEST_F(QueryCommand, NoRowChangesTheStatusOrTheMessages) {
  for (const std::string& rows : Words{"", "1,a\n", "x,a\n1,2,3,4\n\"", "1;2\n3;4\n",
                                       std::string("\xff\xfe\0\0", 4), std::string(1 << 22, '9')}) {
    folder.write("t.csv", "age,team\n" + rows);
    for (const char* flag : {"--sum", "--mean", "--variance", "--quantile"}) {
      const Outcome outcome = query({flag, "age", "--bounds", "0:10"});
      EXPECT_EQ(outcome.status, 0);
      EXPECT_EQ(outcome.err, "");
      EXPECT_EQ(member(outcome.out, "value").size(), 1);
    }
  }
}

TEST_F(QueryCommand, ARowInPlaceOfTheHeaderIsNotShown) {
  folder.write("t.csv", "Ann,4141,gout\nBob,5252,gout\n");
  for (const char* skip : {"0", "1", "2"}) {
    const Outcome outcome = query({"--mean", "age", "--bounds", "0:100", "--skip", skip});
    EXPECT_EQ(outcome.status, 2);
    for (const char* cell : {"Ann", "Bob", "4141", "5252", "gout"}) {
      EXPECT_FALSE(contains(outcome.out + outcome.err, cell)) << outcome.err;
    }
  }
}

TEST_F(QueryCommand, PastTheEndThereAreNoRows) {
  expect_exact({"--count", "--skip", "4"}, {1});
  expect_exact({"--count", "--skip", "5"}, {0});
  for (const char* skip : {"6", "7", "1000"}) {
    expect_exact({"--count", "--skip", skip}, {0});
    expect_exact({"--sum", "1", "--bounds", "0:9", "--header", "false", "--skip", skip}, {0});
  }
}

TEST_F(QueryCommand, OneRuleSaysWhoIsTheSamePersonAndWhatMatches) {
  folder.write("t.csv", "id\n7\n7.0\n9007199254740992\n9007199254740993\n");
  expect_exact({"--count", "--user", "id", "--max-rows", "1"}, {3});
  expect_exact({"--count", "--where", "id=7"}, {2});
  expect_exact({"--count", "--by", "id", "--groups", "07,9007199254740993"}, {2, 1});
}

// The HDF5 file starts with a user block that reads as a table of one row.
TEST_F(QueryCommand, ArraysKeepTheirIdsBooleansAndNarrowFloats) {
  for (const char* name : {"keys.npy", "keys.h5"}) {
    file = source_dir() / "tests/framework/tables/arrays" / name;
    expect_exact({"--count"}, {5});
    expect_exact({"--count", "--user", "id", "--max-rows", "1"}, {5});
    expect_exact({"--mean", "flag", "--bounds", "0:1"}, {0.6});
    expect_exact({"--count", "--where", "w=0.1"}, {2});
  }
}

TEST_F(QueryCommand, ATestOnADateSaysWhichCellsNeedTheirOrder) {
  folder.write("t.csv", "day\n01/02/2024\n");
  const auto said = [&](const std::string& test) {
    return folder.leaklab({"query", file, "--count", "--where", test, "--epsilon", "1"}).out;
  };
  EXPECT_TRUE(contains(said("day>2024-01-15"), "--dates"));
  EXPECT_FALSE(contains(said("day>2024"), "--dates"));
  expect_exact({"--count", "--where", "day>2024-01-15", "--dates", "dmy"}, {1});
}

TEST_F(QueryCommand, TwoRunsGetDifferentNoise) {
  EXPECT_NE(query({"--count"}, "1e-12").out, query({"--count"}, "1e-12").out);
}

TEST_F(QueryCommand, BadUsageCostsNothing) {
  for (Words flags : std::vector<Words>{{},
                                        {"--count", "--sum", "age"},
                                        {"--mean", "age"},
                                        {"--mean", "agee", "--bounds", "0:1"},
                                        {"--mean", "age", "--bounds", "1:1"},
                                        {"--mean", "age", "--bounds", "0:inf"},
                                        {"--histogram", "age", "--edges", "3,2"},
                                        {"--quantile", "age", "--bounds", "0:1", "--q", "50"},
                                        {"--count", "--by", "team"},
                                        {"--count", "--by", "team", "--groups", "a,a"},
                                        {"--count", "--groups", "a"},
                                        {"--count", "--by", "team,who", "--groups", "a"},
                                        {"--count", "--by", "team", "--groups", "a", "--by", "who"},
                                        {"--count", "--where", "team in a,,b"},
                                        {"--count", "--where", "team in ('a')"},
                                        {"--count", "--where", "team in ()"},
                                        {"--count", "--user", "who"},
                                        {"--count", "--where", "age"},
                                        {"--count", "--where", "age<old"}}) {
    flags.insert(flags.end(), {"--ledger", "book", "--budget", "1"});
    const Outcome outcome = query(flags);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
  for (const char* epsilon : {"0", "-1", "nan", "inf"})
    EXPECT_EQ(query({"--count"}, epsilon).status, 2);
  EXPECT_FALSE(std::filesystem::exists(folder.path("book")));
}

}  // namespace
}  // namespace leaklab::test
