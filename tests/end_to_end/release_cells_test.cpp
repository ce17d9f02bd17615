// What the cells of a released file are: copies where untouched, and of their kind where changed.
#include <leaklab/random.hpp>

#include <regex>

#include "end_to_end/examples.hpp"
#include "release/cells.hpp"

namespace leaklab::test {
namespace {

using Texts = std::vector<std::string>;

std::string in_quotes(const std::string& cell) {
  return '"' + std::regex_replace(cell, std::regex("\""), "\"\"") + '"';
}

class ReleasedCells : public testing::Test {
 protected:
  static constexpr std::size_t rows = 200;

  // Adds a column whose cells are drawn from these.
  void add(const std::string& name, const Texts& choices) {
    Texts& cells = table_[name];
    for (std::size_t row = 0; row < rows; ++row)
      cells.push_back(choices[random_.below(choices.size())]);
  }

  Outcome release(const std::string& mechanism, const Texts& flags = {},
                  const std::string& source = "") {
    std::string file = "secret";
    for (const auto& [name, cells] : table_) file += delimiter_ + name;
    for (std::size_t row = 0; row < rows; ++row) {
      file += row % 2 == 0 ? "\nF" : "\nM";
      for (const auto& [name, cells] : table_) {
        const bool must = cells[row].find_first_of(",;\t\"\n") != std::string::npos;
        file += delimiter_ + (must || random_.below(4) == 0 ? in_quotes(cells[row]) : cells[row]);
      }
    }
    folder_.write("t.csv", file + "\n");
    folder_.write("spec.toml", "[source]\nuse = 'table'\npath = 't.csv'\nsecret = ['secret']\n" +
                                   source + "\n[mechanism]\n" + mechanism);
    Texts command{"release", "spec.toml", "--out", "out.csv", "--keep-order"};
    command.insert(command.end(), flags.begin(), flags.end());
    return folder_.leaklab(command);
  }

  Texts released(const std::string& name) const {
    Texts cells;
    for (const Row& row : parse_csv(folder_.read("out.csv"))) cells.push_back(row.at(name));
    return cells;
  }

  testing::AssertionResult all_match(const std::string& name, const std::string& pattern) const {
    const std::regex form(pattern);
    for (const std::string& cell : released(name)) {
      if (!std::regex_match(cell, form))
        return testing::AssertionFailure() << name << " has " << cell;
    }
    return testing::AssertionSuccess();
  }

  std::map<std::string, Texts> table_;
  std::string delimiter_ = ",";
  Random random_{1};
  const Workspace folder_;
};

TEST_F(ReleasedCells, AReleaseThatTouchesNothingGivesBackEveryCell) {
  const std::vector<Texts> kinds{
      {"02139", "00501", "94305", "7"},
      {"1152921504606846977", "1152921504606846978", "-1152921504606846979"},
      {"1961-03-04", "2024-02-29", "31 Jan 2024"},
      {"2024-01-31T14:30:00+01:00", "2024-01-31 14:30:00.123456789"},
      {"5%", "-12.5%", "0.05"},
      {"7", "7.0", "7.50", "+7", "1e3", "-0", " 8 "},
      {"$1,234.50", "($12.25)", "$3"},
      {"cook", " cook", "cook ", "Ko\u0308ln", "K\u00F6ln", "say \"hi\" ", "a,b;c", "two\nlines",
       "\ttab"},
      {"True", "FALSE", "true"}};
  const Texts gaps{"", "NA", "?", "null"};
  for (const char* delimiter : {",", ";", "\t"}) {
    for (const char* missing : {"", "missing = 'keep'"}) {
      table_.clear();
      delimiter_ = delimiter;
      for (std::size_t i = 0; i < kinds.size(); ++i) {
        Texts choices = kinds[i];
        for (std::size_t more = random_.below(3); more > 0; --more)
          choices.push_back(gaps[random_.below(gaps.size())]);
        add("c" + std::to_string(i), choices);
      }
      add("empty", {""});
      add("same", {"007", ""});
      // Noise that is always 0 changes nothing.
      ASSERT_TRUE(ended(
          release(
              "use = 'geometric'\nepsilon = 200\ncolumns = ['same']\n[measure]\nuse = 'anonymity'",
              {}, missing),
          0));
      for (const auto& [name, cells] : table_) ASSERT_EQ(released(name), cells) << name;
    }
  }
}

TEST_F(ReleasedCells, ACopiedFormulaIsDefusedAndACopiedNumberIsNot) {
  add("x", {"1", "2"});
  add("text", {"=1+1", "@cmd", " -2+3", "+a"});
  add("number", {"-5%", "-1.5", "+2", "-"});
  ASSERT_TRUE(ended(release("use = 'laplace'\ncolumns = ['x']"), 0));
  EXPECT_TRUE(all_match("text", "'.*"));
  EXPECT_EQ(released("number"), table_["number"]);
}

TEST_F(ReleasedCells, AChangedColumnKeepsItsKindAndItsGaps) {
  add("age", {"20", "45", "70", "NA"});
  add("born", {"1961-03-04", "2001-12-31", ""});
  add("seen", {"2024-01-31 14:30:00", "2024-02-01 09:15:30"});
  add("woke", {"06:30", "23:45"});
  ASSERT_TRUE(ended(release("use = 'laplace'\nscale = 3"), 0));
  EXPECT_TRUE(all_match("age", "-?[0-9]+|NA"));
  EXPECT_TRUE(all_match("born", "((196|200)[0-9]-[0-9]{2}-[0-9]{2})?"));
  EXPECT_TRUE(all_match("seen", "202[34]-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}"));
  EXPECT_TRUE(all_match("woke", "[0-2][0-9]:[0-9]{2}:[0-9]{2}"));
  const Texts ages = released("age");
  const Texts born = released("born");
  EXPECT_NE(ages, table_["age"]);
  for (std::size_t row = 0; row < rows; ++row) {
    EXPECT_EQ(ages[row] == "NA", table_["age"][row] == "NA");
    EXPECT_EQ(born[row].empty(), table_["born"][row].empty());
  }

  ASSERT_TRUE(ended(release("use = 'laplace'\nscale = 0.1"), 0));
  EXPECT_TRUE(all_match("age", "[0-9]+\\.[0-9]{2}|NA"));  // rounding would undo this noise
  ASSERT_TRUE(ended(release("use = 'generalize'\nnumbers = 'range'", {}, "data = ['born']"), 0));
  EXPECT_TRUE(all_match("born", "((<=|>) [0-9]{4}-[0-9]{2}-[0-9]{2}|\\*)?"));
}

TEST_F(ReleasedCells, ATimeOfDayStaysOneInARangeAndUnderAnEpsilon) {
  add("woke", {"06:30", "07:15", "23:45"});
  ASSERT_TRUE(ended(release("use = 'generalize'\nnumbers = 'range'"), 0));
  EXPECT_TRUE(all_match("woke", "(<=|>|\\([0-9:]{8},) [0-9]{2}:[0-9]{2}:[0-9]{2}\\]?"));
  ASSERT_TRUE(ended(release("use = 'laplace'\nepsilon = 1\nbounds = { woke = [0, 1] }", {},
                            "types = { woke = 'time' }"),
                    0));
  EXPECT_TRUE(all_match("woke", "[0-2][0-9]:[0-9]{2}:[0-9]{2}"));
}

TEST_F(ReleasedCells, ANoisyNumberNeverPassesForAGap) {
  add("visits", {"0", "1", "-1"});
  ASSERT_TRUE(ended(release("use = 'laplace'", {}, "na = ['-1']"), 0));
  const Texts visits = released("visits");
  for (std::size_t row = 0; row < rows; ++row)
    EXPECT_EQ(visits[row].empty(), table_["visits"][row] == "-1");
}

TEST(TypedCells, TextBecomesNumbersOnlyIfEveryCellComesBack) {
  const auto type_of = [](const Texts& texts) {
    std::vector<double> values;
    for (const std::string& text : texts) values.push_back(std::stod(text));
    Frame read;
    read.add("x", values);
    return host::as_typed({.type = Data::Type::text, .texts = texts}, read[0],
                          std::vector<bool>(texts.size()), false)
        .type;
  };
  EXPECT_EQ(type_of({"1152921504606846977", "-3"}), Data::Type::int64);
  EXPECT_EQ(type_of({"1.50", "2", "0.10000000000000001", "3e-7"}), Data::Type::float64);
  for (const Texts& texts : std::vector<Texts>{
           {"007"}, {"250.1", "250.10"}, {"1152921504606846977.0"}, {"1234567890123456.78"}}) {
    EXPECT_EQ(type_of(texts), Data::Type::text) << texts[0];
  }
}

TEST_F(ReleasedCells, APrivateReleaseKeepsTheKindsThatTheSpecDeclares) {
  add("age", {"20", "45", ""});
  add("born", {"1961-03-04", "2001-12-31"});
  ASSERT_TRUE(ended(
      release("use = 'laplace'\nepsilon = 8\nbounds = { age = [18, 60], born = [-4000, 12000] }",
              {}, "types = { age = 'integer', born = 'time' }"),
      0, {"epsilon = 8"}));
  EXPECT_TRUE(all_match("age", "-?[0-9]+"));
  EXPECT_TRUE(all_match("born", "[0-9]{4}-[0-9]{2}-[0-9]{2}"));
}

TEST_F(ReleasedCells, APrivateReleaseFindsItsColumnsByPatternAndQuotesNoHeader) {
  for (const char* name : {"x1", "x2", "x3", "zodiac"}) add(name, {"1", "5"});
  const std::string noise =
      "use = 'laplace'\nepsilon = 8\ncolumns = ['x*']\nbounds = { x1 = [0, 9], x2 = [0, 9] }";
  for (const std::string roles :
       {"data = ['x*', '!x3']", "data = ['x1..x2']", "target = ['x3..zodiac']"}) {
    ASSERT_TRUE(
        ended(release(noise, {}, roles + "\ntypes = { 'x*' = 'integer' }"), 0, {"epsilon = 8"}))
        << roles;
    EXPECT_TRUE(folder_.read("out.csv").starts_with("x1,x2\n"));
    EXPECT_TRUE(all_match("x2", "-?[0-9]+"));
  }
  const Outcome lacking = release(noise, {}, "data = ['x1..x2', 'y*']");
  EXPECT_TRUE(ended(lacking, 2, {"finds no column"}));
  EXPECT_FALSE(contains(lacking.err, "zodiac"));
}

TEST_F(ReleasedCells, ABudgetCoversWhatOnlyTheSpellingOfACopiedCellTells) {
  add("x", {"1", "2"});
  for (const Texts& by_secret : std::vector<Texts>{
           {"7", "7.0"}, {"", "NA"}, {"a", "a "}, {"1152921504606846977", "1152921504606846978"}}) {
    table_["code"].resize(rows);
    for (std::size_t row = 0; row < rows; ++row) table_["code"][row] = by_secret[row % 2];
    const std::string noise = "use = 'laplace'\nscale = 100\ncolumns = ['x']";
    EXPECT_TRUE(
        ended(release(noise, {"--max-leakage", "0.1"}), 1, {"0.693", "cells of code differ"}))
        << by_secret[1];
    table_["code"].assign(rows, by_secret[1]);
    EXPECT_TRUE(ended(release(noise, {"--max-leakage", "0.1"}), 0)) << by_secret[1];
  }
}

TEST_F(ReleasedCells, SecretsThatNoRowHasTogetherGetARemedyThatWorks) {
  std::string file = "s,t,x\n";
  for (int row = 0; row < 500; ++row) file += "a,,1\nb,,2\n,c,2\n,d,1\n";
  folder_.write("t.csv", file);
  folder_.write("spec.toml",
                "source = { use = 'table', path = 't.csv', secret = ['s', 't'] }\n"
                "mechanism = { use = 'laplace', scale = 50 }\n");
  Texts command{"release", "spec.toml", "--out", "out.csv", "--max-leakage", "0.5"};
  const Outcome refused = folder_.leaklab(command);
  EXPECT_TRUE(ended(refused, 1, {"Set missing = \"keep\""}));
  EXPECT_FALSE(contains(refused.err, "\"drop\"")) << refused.err;
  command.insert(command.end(), {"--set", "source.missing=keep"});
  EXPECT_TRUE(ended(folder_.leaklab(command), 0));
}

TEST_F(ReleasedCells, AGapInAFileOfOneColumnIsStillARow) {
  add("x", {"1", "5", ""});
  ASSERT_TRUE(ended(release("use = 'laplace'"), 0));
  EXPECT_FALSE(contains(folder_.read("out.csv"), "\n\n"));
  EXPECT_EQ(released("x").size(), rows);
}

}  // namespace
}  // namespace leaklab::test
