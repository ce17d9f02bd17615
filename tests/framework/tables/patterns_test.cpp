// Which columns a list of names, patterns, ranges and exclusions asks for.
#include "tables/patterns.hpp"

#include <regex>

#include "reading.hpp"
#include "stages/step_columns.hpp"

namespace leaklab::test {
namespace {

using Names = std::vector<std::string>;
using tables::ColumnFinder;
using Patterns = Reading;

const Names genes{"id", "PC1", "PC2", "pclass", "PC10", "age", "sex"};

// As in "a b | c".
std::string chosen(const ColumnFinder& finder, const std::vector<Names>& roles) {
  try {
    std::string text;
    std::size_t role = 0;
    for (const auto& choice : finder.choose(roles)) {
      for (; role < choice.role; ++role) text += " |";
      text += (text.empty() ? "" : " ") + choice.name;
    }
    return text;
  } catch (const BadInput& error) {
    return std::string("error: ") + error.what();
  }
}

TEST_F(Patterns, StarsRangesAndExclusionsFindTheirColumns) {
  const ColumnFinder finder(genes);
  EXPECT_EQ(chosen(finder, {{"PC*"}}), "PC1 PC2 PC10");
  EXPECT_EQ(chosen(finder, {{"Pc*"}}), "PC1 PC2 pclass PC10");
  EXPECT_EQ(chosen(finder, {{"pc2..AGE"}}), "PC2 pclass PC10 age");
  EXPECT_EQ(chosen(finder, {{"!PC*", "!id"}}), "pclass age sex");
  EXPECT_EQ(chosen(finder, {{"!PC2..PC10", "PC*", "Sex"}}), "PC1 Sex");
  EXPECT_EQ(chosen(finder, {{"PC*", "*1*", "PC2"}}), "PC1 PC10 PC2");
}

TEST_F(Patterns, LeaveOutWhatAnotherRoleNamesOrHasTaken) {
  const ColumnFinder finder(genes);
  EXPECT_EQ(chosen(finder, {{"PC*"}, {"PC2"}, {"!id"}}), "PC1 PC10 | PC2 | pclass age sex");
  EXPECT_TRUE(is_error(chosen(finder, {{"PC*"}, {"PC1*"}}), {"PC1*", "another role"}));
}

TEST_F(Patterns, WhatMatchesNothingIsAnError) {
  const ColumnFinder finder(genes);
  EXPECT_TRUE(is_error(chosen(finder, {{"age", "x*"}}), {"no column matches \"x*\""}));
  EXPECT_TRUE(is_error(chosen(finder, {{"!agee"}}), {"the nearest is \"age\""}));
  EXPECT_TRUE(is_error(chosen(finder, {{"id..agee"}}), {"no column \"agee\""}));
  EXPECT_TRUE(is_error(chosen(finder, {{"age..id"}}), {"backwards"}));
  EXPECT_TRUE(is_error(chosen(finder, {{"!*"}}), {"leaves no column"}));
  EXPECT_TRUE(is_error(chosen(finder, {{"salary"}}), {"; the columns are \"id\""}));
  EXPECT_TRUE(is_error(chosen(ColumnFinder({"a1", "a1"}), {{"a*"}}), {"columns 1 and 2"}));
}

TEST_F(Patterns, AColumnsVeryNameIsNeverAPattern) {
  const ColumnFinder finder({"a", "a*", "ab", "!a", "a..ab", "x..mm.", "y[1]?", "y1x"});
  EXPECT_EQ(chosen(finder, {{"a*", "!a", "a..ab"}}), "a* !a a..ab");
  EXPECT_EQ(chosen(finder, {{"x..mm...y1x"}}), "x..mm. y[1]? y1x");
  EXPECT_EQ(chosen(finder, {{"y[1]?*"}}), "y[1]?");
}

TEST_F(Patterns, PiecesAreOneNameOnlyIfTheyAreNotAllColumns) {
  const ColumnFinder finder({"a", "a,b", "Size, m, net", "c", "a,c"});
  EXPECT_EQ(chosen(finder, {{"a", "b", "size", "m", "net", "c"}}), "a,b Size, m, net c");
  EXPECT_EQ(chosen(finder, {{"a", "c"}, {"a,c"}}), "a c | a,c");
  EXPECT_EQ(chosen(finder, {{"!a", "b", "!Size*"}}), "a c a,c");
}

TEST_F(Patterns, AListsNameAsksForItsPartsAndAnIndexIsLeftOut) {
  const ColumnFinder finder({"1", "v.1", "v.2", "w"}, {1, 2, 3}, {{"v", {1, 2}}}, "");
  EXPECT_EQ(chosen(finder, {{"*"}, {"V"}}), "w | v.1 v.2");
  EXPECT_EQ(chosen(finder, {{"!v"}, {"1"}}), "w | 1");
  EXPECT_EQ(chosen(finder, {{"v..w"}}), "v.1 v.2 w");
}

TEST_F(Patterns, StarsMatchAsARegularExpressionDoes) {
  Random random(3);
  const auto word = [&](std::string_view letters) {
    std::string text;
    for (auto left = 1 + random.below(5); left > 0; --left)
      text += letters[random.below(letters.size())];
    return text;
  };
  std::set<std::string> all;
  while (all.size() < 60) all.insert(word("abc"));
  const ColumnFinder finder(Names(all.begin(), all.end()));
  for (int trial = 0; trial < 200; ++trial) {
    const std::string pattern = word("abc*") + "*" + (trial % 2 == 0 ? "" : word("ab"));
    const std::regex peer(std::regex_replace(pattern, std::regex("\\*+"), ".*"));
    std::string expected;
    for (const std::string& name : all) {
      if (std::regex_match(name, peer)) expected += (expected.empty() ? "" : " ") + name;
    }
    const std::string found = chosen(finder, {{pattern}});
    EXPECT_EQ(found.starts_with("error") ? "" : found, expected) << pattern;
  }
}

TEST_F(Patterns, EachOfTheMostColumnsCanBeNamed) {
  Names all;
  Names asked;
  for (std::size_t i = 0; i < tables::max_columns; ++i) {
    all.push_back("c" + std::to_string(i));
    asked.push_back("C" + std::to_string(i));
  }
  const ColumnFinder finder(all);
  EXPECT_EQ(finder.choose({asked}).back().column, tables::max_columns - 1);
  EXPECT_EQ(finder.choose({{"!c9*"}}).size(), tables::max_columns - 11'111);
}

TEST_F(Patterns, InTypesTheNarrowerWins) {
  const std::string file = "a1,a2,b1\n1,2,3\n";
  const auto typed = [&](const Settings& all) {
    return read(file, {{"types", Value::table(all)}});
  };
  EXPECT_EQ(typed({{"*", "continuous"}, {"a*", "categorical"}, {"a2", "integer"}}),
            "a1(c) 1 | a2(i) 2 | b1 3");
  EXPECT_EQ(typed({{"!a2", "categorical"}}), "a1(c) 1 | a2(i) 2 | b1(c) 3");
  EXPECT_TRUE(
      is_error(typed({{"a*", "continuous"}, {"*1", "categorical"}}), {"t.csv:1:", "\"a1\""}));
  EXPECT_EQ(typed({{"a*", "continuous"}, {"*1", "categorical"}, {"a1", "integer"}}),
            "a1(i) 1 | a2 2 | b1(c) 3");
}

TEST_F(Patterns, AStepKeepsWhatAnEarlierOneMayHaveMade) {
  EXPECT_EQ(host::step_columns({"made", "PC*", "!PC2"}, genes), (Names{"made", "PC1", "PC10"}));
  EXPECT_EQ(host::step_columns({"made*"}, genes), Names{"made*"});
  EXPECT_EQ(host::step_columns({"!x"}, {}), Names{"!x"});
  EXPECT_EQ(host::step_columns({"AGE"}, genes), Names{"AGE"});
}

}  // namespace
}  // namespace leaklab::test
