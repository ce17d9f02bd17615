// Marks, comments, blanks and short rows under the private reader's fixed rules.
#include "tables/stream_rows.hpp"

#include <numeric>

#include "reading.hpp"
#include "tables/stream_preview.hpp"

namespace leaklab::test {
namespace {

using Lines = std::vector<std::string>;
using tables::StreamOptions;

class StreamSettings : public testing::Test {
 protected:
  static StreamOptions asking(Lines columns, const Settings& settings = {}, bool release = false) {
    return {.columns = std::move(columns),
            .format = tables::format_from(Value::table(settings)),
            .every_row = release};
  }

  // Each row's numbers, with ? for a missing cell and t for a text.
  Lines rows(const std::string& bytes, const StreamOptions& options) {
    tables::RowStream stream(folder.write("t.csv", bytes), options);
    Lines seen;
    while (stream.next()) {
      std::ostringstream row;
      for (std::size_t i = 0; i < options.columns.size(); ++i) {
        const auto number = stream[i].number();
        row << (i > 0 ? " " : "");
        number ? row << *number : row << (stream[i].key().missing() ? '?' : 't');
      }
      seen.push_back(row.str());
    }
    return seen;
  }

  std::string refusal(const std::string& bytes, const StreamOptions& options) {
    return error_of<BadInput>([&] { rows(bytes, options); });
  }

  std::string refusal_of_preview(const std::string& bytes, const StreamOptions& options) {
    return error_of<BadInput>(
        [&] { tables::preview_stream(folder.write("t.csv", bytes), options); });
  }

  std::string random_line() {
    const Lines pieces{"\"", "\"\"", ",", ",", "\t", " ", " ", "x", "1", "2", "#", "-9", "N", "?"};
    std::string line;
    for (auto count = 1 + random.below(8); count > 0; --count) {
      line += pieces[random.below(pieces.size())];
    }
    return line + "\n";
  }

  struct Layout {
    std::string header;
    Settings settings;
    Lines columns{"a", "c"};
  };

  const std::vector<Layout> layouts{
      {"a,b,c,d\n", {}},
      {"a,b,c\n", {{"na", std::vector<Value>{"N", -9}}}},
      {"# a note\na,b,c\n", {{"comment", "#"}}},
      {"a b\tc\n", {{"delimiter", "whitespace"}, {"comment", "#"}}},
      {"z y\ta\tc\n", {}},
      {"", {{"header", false}}, {"1", "3"}},
      {"", {{"header", false}, {"comment", "#"}, {"delimiter", "whitespace"}}, {"1", "3"}}};
  const Lines others{"1,2,3\n", "4,5\n", "6 7\t8\n", "1 2 3 4\n", "#,-9,N\n", "x,\"a\",1\n"};
  Workspace folder;
  Random random{12};
};

TEST_F(StreamSettings, ARowMayOmitItsLastCells) {
  const std::string file = "a;b;c;d\n1;2;3;4\n5;;6\nx;7\n8\n";
  for (const bool release : {false, true}) {
    EXPECT_EQ(rows(file, asking({"a", "c", "d"}, {}, release)),
              (Lines{"1 3 4", "5 6 ?", "t ? ?", "8 ? ?"}));
  }
  EXPECT_EQ(rows("a, b, c\n1, 2\n", asking({"b", "c"})), Lines{"2 ?"});
  EXPECT_EQ(rows("a b c\n1 2\n", asking({"b", "c"}, {{"delimiter", "whitespace"}})), Lines{"2 ?"});
  EXPECT_EQ(rows("1,2,3\n4,5\n", asking({"1", "3"}, {{"header", false}})), (Lines{"1 3", "4 ?"}));
}

TEST_F(StreamSettings, ALineOfMixedDelimitersIsNoRowWhetherOrNotAColumnIsNamed) {
  const std::string file = "a;b;,,\n1;2;\n;;,,\n";
  EXPECT_EQ(rows(file, asking({"a"})), Lines{"1"});
  EXPECT_EQ(rows(file, asking({})).size(), 1U);
}

TEST_F(StreamSettings, TheLinesOfAQuotedTextAreNoShortRows) {
  const std::string file =
      "a,note,c,d\n1,\"Dear Sir,\nwell, 1,000 thanks\n\nyours\n12 High St, Leeds\nAnn\",2\nx\n";
  StreamOptions options = asking({"a", "c"});
  EXPECT_EQ(rows(file, options), Lines{});
  options.multiline = true;
  EXPECT_EQ(rows(file, options), (Lines{"1 2", "t ?"}));
  EXPECT_EQ(rows(file, asking({"a", "c"}, {}, true)), (Lines{"1 2", "t ?"}));
  EXPECT_EQ(rows("a,note,c\n1,\"p\n3,4\nq\",2\n", asking({"a", "c"}, {}, true)), Lines{"1 2"});
}

TEST_F(StreamSettings, AlignedNumbersUnderTabsOrNoHeaderAreSplitAtBlanks) {
  const std::string file = "a b\tc\tname\n1.5   2   3.\t\"x y\"\n4  ?  6\t\"z\"\n";
  EXPECT_EQ(rows(file, asking({"c", "name"})), (Lines{"3 t", "6 t"}));
  EXPECT_TRUE(contains(refusal(file, asking({"a"})), "‹delimiter = \"whitespace\"›"));
  EXPECT_EQ(rows(file, asking({"a", "b"}, {{"delimiter", "whitespace"}})), (Lines{"1.5 2", "4 ?"}));
  EXPECT_EQ(rows("first name\tc\td\nMary Ann Lee\t7\n1 2\t8\t9\n", asking({"c"})),
            (Lines{"7", "8"}));
  EXPECT_EQ(rows("1.5 2 3 \n4\t5\t6\n", asking({"1", "3"}, {{"header", false}})),
            (Lines{"1.5 3", "4 6"}));
  EXPECT_EQ(rows("1 234\nNew York\n", asking({"1"}, {{"header", false}})), (Lines{"1234", "t"}));
}

TEST_F(StreamSettings, MarksMakeCellsMissingInTextAndInMemory) {
  const StreamOptions options = asking({"a"}, {{"na", std::vector<Value>{"***", -200}}});
  EXPECT_EQ(rows("a;b\n***;1\n-200,0;1\n-20;1\n**;1\n", options), (Lines{"?", "?", "-20", "t"}));
  tables::RowStream stream(Data().add("a", std::vector{-200.0, 3.0}), options);
  const tables::Keys keys({"3", "***"}, stream.format());
  for (const std::size_t group : {1, 0}) {
    ASSERT_TRUE(stream.next());
    EXPECT_EQ(keys.find(stream[0]), group);
    EXPECT_EQ(stream[0].number().has_value(), group == 0);
  }
}

TEST_F(StreamSettings, ACommentIsNoRowOfAQueryButOneOfAReleaseBelowTheHeader) {
  const std::string file = "% a, b and \"more\n%\na,b\n1,2\n%3,4\n5,6\n";
  EXPECT_EQ(rows(file, asking({"a"}, {{"comment", "%"}})), (Lines{"1", "5"}));
  EXPECT_EQ(rows(file, asking({}, {{"comment", "%"}})).size(), 2U);
  EXPECT_EQ(rows(file, asking({"b"}, {{"comment", "%"}}, true)), (Lines{"2", "?", "6"}));
  EXPECT_EQ(rows("a,b\n%3,\"p\nq\"\n", asking({"b"}, {{"comment", "%"}}, true)), Lines{"?"});
}

TEST_F(StreamSettings, NoSettingMakesARowTheHeader) {
  const std::string file = "name,illness,note\nAnn,flu\nBob\nCy,gout,x\n";
  for (const auto& options : {asking({"flu"}, {{"comment", "n"}}), asking({"flu"}, {{"skip", 1}}),
                              asking({"Bob"}, {{"skip", 2}}),
                              asking({"Ann,flu"}, {{"skip", 1}, {"delimiter", "whitespace"}})}) {
    EXPECT_EQ(refusal(file, options), refusal("", options));
  }
}

TEST_F(StreamSettings, NorARowOfRsQuotedForms) {
  for (const char* file : {"\"who\" \"ill\"\n\"Di\" \"gout\"\n\"Ed\" \"gout\"\n",
                           "\"who\" \"ill\"\n\"1\" \"Di\" \"gout\"\n\"2\" \"Ed\" \"gout\"\n",
                           "\"who\",\"ill\"\n\"1\",\"Di\",\"gout\"\n\"2\",\"Ed\",\"gout\"\n"}) {
    for (const int skip : {1, 2}) {
      for (const char* name : {"gout", R"("Ed" "gout")"}) {
        const StreamOptions options = asking({name}, {{"skip", skip}});
        EXPECT_EQ(refusal(file, options), refusal("", options)) << file;
        EXPECT_EQ(refusal_of_preview(file, options), refusal_of_preview("", options)) << file;
      }
    }
  }
  EXPECT_EQ(rows("A short title\n\"a\" \"b\"\n1 2\n", asking({"b"}, {{"skip", 1}})), Lines{"2"});
  EXPECT_EQ(rows("A short title\nlast name,b\nx,2\n", asking({"b"}, {{"skip", 1}})), Lines{"2"});
}

TEST_F(StreamSettings, ARowThatStartsAsACommentTakesAllItsLinesWithIt) {
  StreamOptions options = asking({"c"}, {{"comment", "#"}});
  options.multiline = true;
  for (const std::string line : {"#1,\"p\nx,y,9\nx,y,9\nq\",9\n", "#1,\"p\n\",9\n", "# so,\"p\n"}) {
    EXPECT_EQ(rows("a,b,c\n" + line + "x,y,1\nx,\"y\nz\",2\n", options), (Lines{"1", "2"})) << line;
  }
}

TEST_F(StreamSettings, APreviewTakesNobodysWordThatARowIsTheHeader) {
  for (const char* file : {"name,illness\nAnn,flu\n", "name,,illness\nAnn,,flu\n", "illness\nflu\n",
                           "# name,illness\nAnn,flu\n", "name\tillness\nflu\n"}) {
    for (const int skip : {1, 2}) {
      const StreamOptions options = asking({"flu"}, {{"skip", skip}, {"header", true}});
      EXPECT_EQ(refusal_of_preview(file, options), refusal_of_preview("", options)) << file;
    }
  }
}

TEST_F(StreamSettings, OneMoreLineAddsItsOwnRowToAQueryOrNone) {
  for (std::size_t trial = 0; trial < 1400; ++trial) {
    const Layout& layout = layouts[trial % layouts.size()];
    const StreamOptions options = asking(layout.columns, layout.settings);
    const std::string line = random_line();
    std::array<std::string, 2> around;
    const auto place = random.below(others.size() + 1);
    for (std::size_t i = 0; i < others.size(); ++i) around[i < place ? 0 : 1] += others[i];
    Lines expected;
    for (const std::string& part : {around[0], line, around[1]}) {
      std::ranges::copy(rows(layout.header + part, options), std::back_inserter(expected));
    }
    ASSERT_LE(rows(layout.header + line, options).size(), 1U);
    ASSERT_EQ(rows(layout.header + around[0] + line + around[1], options), expected) << line;
  }
}

TEST_F(StreamSettings, OneChangedLineChangesOnlyItsOwnRowOfARelease) {
  for (std::size_t trial = 0; trial < 1400; ++trial) {
    const Layout& layout = layouts[trial % layouts.size()];
    const StreamOptions options = asking(layout.columns, layout.settings, true);
    const auto released = [&](const Lines& lines) {
      return rows(std::accumulate(lines.begin(), lines.end(), layout.header), options);
    };
    Lines lines = others;
    const auto place = random.below(lines.size());
    lines[place] = random_line();
    if (lines[place].find_first_not_of(" \t\n") == std::string::npos) continue;  // no row
    const Lines usual = released(others);
    Lines changed = released(lines);
    ASSERT_EQ(changed.size(), others.size()) << lines[place];
    changed[place] = usual[place];
    ASSERT_EQ(changed, usual) << lines[place];
  }
}

}  // namespace
}  // namespace leaklab::test
