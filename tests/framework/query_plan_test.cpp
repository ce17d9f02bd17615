// Plans of many statistics, and dry runs.
#include <gtest/gtest.h>

#include <leaklab/random.hpp>

#include <set>

#include "query/job.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using Words = std::vector<std::string>;
using Which = QueryRequest::Statistic;

const std::string people = "age,team,who\n10,a,p\n20,a,p\n30,b,p\n40,b,q\n50,c,r\n";
const std::string statistics = R"(
[[statistic]]
count = true
by = { team = ["a", "b"], who = ["p", "q"] }
[[statistic]]
name = "older"
sum = "age"
bounds = [0, 45]
where = "age>=30"
weight = 2
[[statistic]]
histogram = "age"
edges = [0, 25, inf]
by = ["team"]
groups = [["a", "c"]]
)";

struct QueryPlanFile : testing::Test {
  Outcome query(Words flags) {
    flags.insert(flags.begin(), "query");
    return folder.leaklab(flags);
  }

  bool exists(const std::string& name) const { return std::filesystem::exists(folder.path(name)); }

  Workspace folder;
  std::string table = folder.write("t.csv", people);
  std::string plan = folder.write("plan.toml", statistics);
};

// At this epsilon the noise vanishes.
TEST_F(QueryPlanFile, AnswersEachStatisticFromOnePassOverAPipe) {
  const Outcome outcome = folder.run(
      {"/bin/sh", "-c", "cat t.csv | \"$0\" query - --plan plan.toml --epsilon 4e14 --json",
       leaklab_program()});
  for (const char* part : {R"("value": [2, 0, 1, 1])", R"("value": 115,)", R"("name": "older")",
                           R"("value": [2, 0, 0, 1])", R"("epsilon": 200000000000000,)"}) {
    EXPECT_TRUE(contains(outcome.out, part)) << part << outcome.out << outcome.err;
  }
}

TEST_F(QueryPlanFile, TheFileMayHoldItsTableAndLedgerAndIsChargedOnceOrNotAtAll) {
  std::filesystem::create_directory(folder.path("in"));
  folder.write("in/p.toml",
               "data = '../t.csv'\nepsilon = 0.7\nledger = 'book'\nbudget = 1\n" + statistics);
  const Outcome first = query({"in/p.toml"});
  EXPECT_TRUE(contains(first.out, "0.3 remaining")) << first.err;
  EXPECT_TRUE(contains(first.out, "share of epsilon is 0.35."));
  const std::string book = folder.read("in/book");
  EXPECT_EQ(book.find("\nspent 0.7 "), book.rfind("\nspent "));
  const Outcome second = query({"in/p.toml"});
  EXPECT_EQ(second.status, 1);
  EXPECT_EQ(second.out, "");
  EXPECT_EQ(folder.read("in/book"), book);
  EXPECT_TRUE(contains(query({"in/p.toml", "--epsilon", "0.3"}).out, "; 0 remaining"));
}

TEST_F(QueryPlanFile, AFaultIsNamedWithItsLineAndCostsNothing) {
  const std::string start = "[[statistic]]\ncount = true\n[[statistic]]\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", ":1: a plan needs"},
      {"epsilon = -1\n" + start, ":1: \"epsilon\" must be a decimal"},
      {"\ndelimiter = 'x'\n" + start, ":2: delimiter cannot be"},
      {"first_line = 3\n" + start, ":1: a plan has no key \"first_line\""},
      {start, ":3: a [[statistic]] needs one of count,"},
      {start + "mean = 'age'\nsum = 'age'", ":5: a [[statistic]] has only one"},
      {start + "mean = 'age'", ":4: \"mean\" needs \"bounds\" [LO, HI]"},
      {start + "mean = 'age'\nbounds = [3, 1]", ":5: \"bounds\" must be"},
      {start + "mean = 'age'\nbound = [1, 3]", ":5: a [[statistic]] has no key \"bound\""},
      {start + "mean = 'agee'\nbounds = [1, 3]",
       ":3: t.csv: the header lacks or repeats the column"},
      {start + "count = true\nweight = 0", ":5: \"weight\" must be from"},
      {start + "count = true\nepsilon = 1", ":5: \"epsilon\" goes above"},
      {start + "count = true\nwhere = ['age']", ":5: \"where\" must be COL=TEXT"},
      {start + "count = true\nby = 'team'", ":5: \"by\" needs \"groups\""},
      {start + "count = true\nby = ['team', 'who']\ngroups = ['a']", ":6: \"groups\" must be one"},
      {start + "count = true\nby = { age = [1, 1.0] }", ":3: \"groups\" names"}};
  for (const auto& [text, message] : faults) {
    folder.write("p.toml", text);
    const Outcome outcome =
        query({"t.csv", "--plan", "p.toml", "--epsilon", "1", "--ledger", "book", "--budget", "1"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(contains(outcome.err, "p.toml" + message)) << outcome.err;
  }
  EXPECT_FALSE(exists("book"));
  EXPECT_TRUE(contains(query({"plan.toml", "--epsilon", "1"}).err, "\"data\""));
  EXPECT_TRUE(contains(query({"t.csv", "--plan", "plan.toml"}).err, "--epsilon"));
  EXPECT_EQ(query({"t.csv", "--plan", "plan.toml", "--epsilon", "1", "--where", "age=1"}).status,
            2);
}

TEST_F(QueryPlanFile, EachStatisticIsNoisedForItsShareAndCapsAPersonByItself) {
  QueryPlan asked{table, {{}, {.where = {"team=b"}, .weight = 3}}, 4, "who", 1};
  host::Monitor monitor({});
  const auto reach = [](const QueryResult& result) {
    return result.answers[0][0].high - result.answers[0][0].value;
  };
  QueryPlanResult result = query::ask(asked, monitor);
  EXPECT_EQ(reach(result.statistics[0]), 3);  // at epsilon 1
  EXPECT_EQ(reach(result.statistics[1]), 1);
  asked.epsilon = 1e15;
  result = query::ask(asked, monitor);
  EXPECT_EQ(result.statistics[0].answers[0][0].value, 3);
  EXPECT_EQ(result.statistics[1].answers[0][0].value, 2);
}

TEST_F(QueryPlanFile, OnePersonMovesEachStatisticByTheirCapAtMost) {
  const std::vector<Grouping> keys{{"team", {"a", "b", "?"}}, {"age", {"10", "20", "?"}}};
  QueryPlan asked{table,
                  {{.by = keys},
                   {.where = {"team not in a,c"}},
                   {.statistic = Which::histogram, .column = "age", .edges = {0, 15, 99}}},
                  1e15,
                  "who",
                  2};
  asked.reading = {{"na", "N"}, {"comment", "#"}};
  host::Monitor monitor({});
  const QueryPlanResult usual = query::ask(asked, monitor);
  const Words ages{"10", "20", "N", "#", "\"", "x"};
  const Words teams{"a", "b", "N", "", "\"a"};
  Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    std::string rows = people;
    for (auto count = random.below(9); count > 0; --count) {
      const std::size_t at = rows.find('\n', random.below(rows.size())) + 1;
      rows.insert(at, ages[random.below(6)] + "," + teams[random.below(5)] + ",new\n");
    }
    folder.write("t.csv", rows);
    const QueryPlanResult other = query::ask(asked, monitor);
    for (std::size_t i = 0; i < asked.statistics.size(); ++i) {
      double moved = 0;
      const auto& before = usual.statistics[i].answers;
      for (std::size_t group = 0; group < before.size(); ++group) {
        for (std::size_t k = 0; k < before[group].size(); ++k) {
          moved += std::abs(other.statistics[i].answers[group][k].value - before[group][k].value);
        }
      }
      ASSERT_LE(moved, 2) << rows;
    }
  }
}

using DryRun = QueryPlanFile;

TEST_F(DryRun, ShowsHowTheHeaderWasReadAndNothingThatWasNotTyped) {
  folder.write("t.csv", "A title\n\nhidden;Age\nAnn;41\n");
  Words flags{"t.csv",     "--sum", "age",    "--bounds", "0:100",
              "--epsilon", "0.5",   "--skip", "1",        "--dry-run"};
  const std::string text = query(flags).out;
  EXPECT_TRUE(contains(text, "text, encoding UTF-8, delimiter semicolon, header on line 3"))
      << text;
  flags.emplace_back("--json");
  const std::string json = query(flags).out;
  EXPECT_TRUE(contains(json, R"([{"name": "age", "position": 2}])")) << json;
  EXPECT_TRUE(contains(json, R"("within": 599.1)")) << json;  // 200 ln 20
  for (const char* own : {"title", "hidden", "Age", "Ann"})
    EXPECT_FALSE(contains(text + json, own));
}

TEST_F(DryRun, SaysWhetherTheLedgerHasRoomAndLeavesItAlone) {
  const Words flags{"t.csv",    "--plan", "plan.toml", "--epsilon", "0.6",
                    "--ledger", "book",   "--budget",  "1"};
  Words dry = flags;
  dry.emplace_back("--dry-run");
  EXPECT_TRUE(contains(query(dry).out, "and leave 0.4."));
  EXPECT_FALSE(exists("book") || exists("book.lock"));
  ASSERT_EQ(query(flags).status, 0);
  const std::string book = folder.read("book");
  EXPECT_TRUE(contains(query(dry).out, "would be refused"));
  dry.emplace_back("--json");
  EXPECT_TRUE(contains(query(dry).out, R"("available": 0.4, "fits": false)"));
  EXPECT_EQ(folder.read("book"), book);
}

TEST_F(DryRun, NoRowChangesAByteOfIt) {
  for (Words flags : {Words{"--plan", "plan.toml"}, Words{"--count", "--skip", "1"},
                      Words{"--count", "--skip", "2", "--header", "true", "--multiline"},
                      Words{"--count", "--where", "a=1", "--skip", "1", "--header", "true"},
                      Words{"--count", "--where", "a=1", "--comment", "a", "--header", "true"},
                      Words{"--count", "--where", "2=1", "--header", "false"}}) {
    flags.insert(flags.end(), {"t.csv", "--epsilon", "1", "--dry-run"});
    std::set<std::string> seen;
    for (const char* rows : {"", "10,a,p\n", "\n\n1;2;3\n4;5;6\n", "sep=;\na\n", "\"open\n"}) {
      folder.write("t.csv", std::string("age,team,who\n") + rows);
      const Outcome outcome = query(flags);
      seen.insert(std::to_string(outcome.status) + outcome.out + outcome.err);
    }
    EXPECT_EQ(seen.size(), 1U) << testing::PrintToString(seen);
  }
}

}  // namespace
}  // namespace leaklab::test
