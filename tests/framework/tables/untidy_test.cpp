// Files with their own marks for gaps, with comments, spaces for delimiters, and short rows.
#include <cmath>

#include "reading.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"

namespace leaklab::test {
namespace {

using Untidy = Reading;

const Settings::value_type gaps{"missing", "pass"};

std::string counted_up(const std::string& suffix) {
  std::string lines;
  for (int i = 0; i < 2000; ++i) lines += std::to_string(i) + suffix + "\n";
  return lines;
}

TEST_F(Untidy, NaFindsItsTextInEveryTypeButNotInTheHeader) {
  const std::string file = "N,job,day\nN,N,N\n2,n,1970-01-02\n3,cook,1970-01-03\n";
  EXPECT_EQ(read(file, {gaps, {"na", "N"}}), "N(i) nan 2 3 | job(c) ? n cook | day(i) nan 1 2");
  EXPECT_EQ(read("1,none yet\n2,5\n3,6\n", {gaps, {"na", names({"x", "none yet"})}}),
            "1(i) 1 2 3 | 2(i) nan 5 6");
  EXPECT_TRUE(is_error(read(file, {{"na", true}}), {"a text or a number"}));
}

TEST_F(Untidy, NaFindsANumberByItsValue) {
  const Settings na{gaps, {"na", -200}};
  EXPECT_EQ(read("a\n-200.0\n-2e2\n200\n", na), "a(i) nan nan 200");
  EXPECT_EQ(read("a;b\n-200,0;-200,0\n1,5;x\n2;y\n", na), "a nan 1.5 2 | b(c) ? x y");
  EXPECT_EQ(read("a;b\n-200,000;x\n1,5;x\n", na), "a nan 1.5 | b(c) x x");
  EXPECT_EQ(read("a;b\n-200.000;x\n1,5;x\n", na), "a -200000 1.5 | b(c) x x");
  EXPECT_TRUE(std::isnan(load("a\n" + counted_up(".5") + "-200.000\n", na)[0][2000]));
  EXPECT_EQ(read("a\n1\ninf\n", {gaps, {"na", "inf"}}), "a(i) 1 nan");
  EXPECT_EQ(read("a\n1 Jan 1900\n1970-01-02\n", {gaps, {"na", "1900-01-01"}}), "a(i) nan 1");
  EXPECT_EQ(read("a\n1970-01-01\n", {gaps, {"na", 0}}), "a(i) 0");
}

TEST_F(Untidy, NaFindsNumbersInMemoryInTheirOwnPrecision) {
  const std::int64_t id = (std::int64_t{1} << 60) + 1;
  Data data;
  data.add("x", std::vector<double>{-200, 1.5});
  data.add("id", std::vector<std::int64_t>{id, id + 1});
  const Value marks = Value::list({-200, id});
  const auto options = tables::table_options_from(Value::table({gaps, {"na", marks}}));
  const Frame table = tables::read_table(data, options, lab.context());
  EXPECT_TRUE(std::isnan(table[0][0]) && std::isnan(table[1][0]));
  EXPECT_FALSE(std::isnan(table[0][1]) || std::isnan(table[1][1]));
  const Data::Column single{.type = Data::Type::float32, .numbers = {-999.9F}};
  EXPECT_TRUE(tables::Na({"-999.9"}).has(single, 0));
}

TEST_F(Untidy, AnUnknownMarkIsAnErrorThatNamesNaFirst) {
  const std::string error = read("a\nN\nN\n" + counted_up(""));
  EXPECT_TRUE(is_error(error, {"t.csv:2:", "‹na = \"N\"›"}));
  EXPECT_EQ(error.find("‹"), error.find("‹na = \"N\"›"));
  EXPECT_FALSE(contains(error, "first_line"));
  EXPECT_EQ(read("a,b\n***,*\n1.5,**\n", {gaps}), "a nan 1.5 | b(c) * **");
}

TEST_F(Untidy, ANumberThatRecursFarBelowTheRestGetsAWarning) {
  std::string marked = "t\n";
  std::string clipped = "t\n";
  for (int i = 0; i < 60; ++i) {
    marked += i % 6 == 0 ? "-999\n" : std::to_string(i - 10) + "\n";
    clipped += std::to_string(std::max(i - 30, -10)) + "\n";
  }
  load(marked);
  EXPECT_TRUE(lab.warned("‹na = -999›"));
  load(marked, {gaps, {"na", -999}});
  EXPECT_TRUE(quiet());
  load(clipped);
  EXPECT_TRUE(quiet());
}

TEST_F(Untidy, CommentsAreIgnoredAnywhere) {
  const std::string file = "; \"open, quote\na,b\n;3,4\nx,1\n  ; so\n\"y\n;z\",2\n;end";
  EXPECT_EQ(read(file, {{"comment", ";"}}), "a(c) x y\n;z | b(i) 1 2");
  EXPECT_TRUE(quiet());
  EXPECT_TRUE(is_error(read(file, {{"comment", "//"}}), {"one ASCII character"}));
  EXPECT_TRUE(is_error(read("a,b\n1,2\n# so\n3,4\n"), {"t.csv:3:", "‹comment = \"#\"›"}));
}

TEST_F(Untidy, CommentsAboveATableAreNeverItsHeader) {
  for (const std::string above :
       {"% Samples of a sleeper, 1991:\n% As used in:\n%\n",
        "% two words\n% and many more words here\n", "# one long line, of many words\n"}) {
    EXPECT_EQ(read(above + "7.5 83 1 \n6.5 81 2 \n"), "1 7.5 6.5 | 2(i) 83 81 | 3(i) 1 2") << above;
    EXPECT_EQ(read(above + "x,y\n7.5,83\n6.5,81\n"), "x 7.5 6.5 | y(i) 83 81") << above;
  }
  EXPECT_EQ(read("% units: m\n% x y\n1 2\n3 5\n"), "x(i) 1 3 | y(i) 2 5");
  EXPECT_EQ(read("#,% of all\n1,5\n2,7\n"), "#(i) 1 2 | % of all(i) 5 7");
}

TEST_F(Untidy, SpacesAndTabsMayBeMixed) {
  const std::string file = "a b\tc\tcar\n1.5   8  70\t\"old van\"\n 2.5 \t 4  82\t\"bus\"\t\n";
  const std::string table = "a 1.5 2.5 | b(i) 8 4 | c(i) 70 82 | car(c) old van bus";
  EXPECT_EQ(read(file, {{"delimiter", "whitespace"}}), table);
  EXPECT_EQ(read("a b\tc\tcar\n1.5   8  70\t\"old van\"\n2.5   4  82\t\"bus\"\n"), table);
  EXPECT_EQ(read("full name\tage\nAnn Lee\t3\nBo Ek\t5\n"),
            "full name(c) Ann Lee Bo Ek | age(i) 3 5");
}

TEST_F(Untidy, RowsMayOmitTheirLastEmptyCells) {
  Random random(11);
  for (int trial = 0; trial < 100; ++trial) {
    const std::string mark(1, ",;\t|"[trial % 4]);
    std::string full = "a" + mark + "b" + mark + "c" + mark + "d\n";
    std::string cut = full;
    for (int row = 0; row < 12; ++row) {
      const std::size_t cells = row == 5 ? 3 : 1 + random.below(4);
      std::string line = std::to_string(random.below(50));
      for (std::size_t i = 1; i < cells; ++i) line += mark + std::to_string(random.below(50));
      cut += line + "\n";
      full += line + std::string(4 - cells, mark[0]) + "\n";
    }
    const std::string expected = read(full, {gaps});
    ASSERT_EQ(read(cut, {gaps}), expected) << cut;
    EXPECT_TRUE(lab.warned("of 12 rows, the last cells are left out"));
  }
  EXPECT_EQ(read("a,b,c\nx,1\ny,2", {gaps}), "a(c) x y | b(i) 1 2 | c(c) ? ?");
  EXPECT_EQ(read("a,b\nx\ny,2\nz,3\n", {gaps}), "a(c) x y z | b(i) nan 2 3");
}

TEST_F(Untidy, FootnotesOtherDelimitersAndCutFilesAreNoShortRows) {
  const std::string file = "a,b,c\nx,1,2\ny,3,4\nz,5,6\n";
  EXPECT_TRUE(is_error(read(file + "Source: a poll, 2024\n"), {"t.csv:5:", "‹last_line = 4›"}));
  EXPECT_TRUE(is_error(read(file + "\nNotes\nsee page 3, 4\n"), {"t.csv:6:", "‹last_line = 5›"}));
  EXPECT_EQ(load(file + "w\n", {gaps, {"last_line", 5}}).rows(), 4U);
  EXPECT_TRUE(is_error(read(file + "w;7;8\nv,9,1\n"), {"t.csv:5:", "\";\""}));
  EXPECT_TRUE(is_error(read(file + "w,7"), {"t.csv:5:", "cut short"}));
  EXPECT_TRUE(
      is_error(read("a b c\n1 2 3\n4 6\n" + counted_up(" 1 2")), {"t.csv:3:", "whitespace"}));
  load(file + "Source: a poll,,\n", {gaps});
  EXPECT_TRUE(lab.warned("may be a footnote"));
}

TEST_F(Untidy, NoHintDropsMostOfAFile) {
  const std::string error = read("a,b\nx,1\np\nq\nr\n", {{"delimiter", "comma"}});
  EXPECT_TRUE(is_error(error, {"t.csv:3:", "‹last_line = 5›"}));
  EXPECT_FALSE(contains(error, "last_line = 2"));
}

TEST_F(Untidy, RowsThatStartWithASignAreNoComments) {
  const std::string file = "hue,n,m\n#0f0,1\n#f00,2,3\n#00f,4,5\n#fff,6,7\nnone,8,9\n";
  EXPECT_EQ(load(file, {gaps}).rows(), 5U);
  EXPECT_FALSE(contains(read(file + "#000,1,2,3\n"), "comment"));
  load(file, {gaps, {"comment", "#"}});
  EXPECT_TRUE(lab.warned("passes over 4 of 6 lines"));
  const std::string one = "hue,n,m\nred,1,2\n#0f0,3\nblue,4,5\n";
  EXPECT_TRUE(is_error(read(one), {"t.csv:3:", "‹comment = \"#\"›", "another character"}));
  EXPECT_EQ(load(one, {gaps, {"comment", "%"}}).rows(), 3U);
}

TEST_F(Untidy, AStatedDelimiterIsNotDoubted) {
  const std::string file = "n,tags,m\n1,p;q;r\n2,p,3\n4,q,5\n";
  EXPECT_TRUE(is_error(read(file), {"t.csv:2:", "‹delimiter = \"comma\"›"}));
  EXPECT_EQ(read(file, {gaps, {"delimiter", "comma"}}),
            "n(i) 1 2 4 | tags(c) p;q;r p q | m(i) nan 3 5");
}

TEST_F(Untidy, AStrayTextNamesTheSettingForItsLine) {
  const std::string file = "a,b\n" + counted_up(",1");
  EXPECT_TRUE(is_error(read(file + "Source: us,\nsee page 2,\n"), {"‹last_line = 2001›"}));
  for (const char* column : {"a", "b"}) {
    const std::string error = read(file + "# x, y\n5,1\n", {{"columns", names({column})}});
    EXPECT_TRUE(is_error(error, {"t.csv:2002:", "‹comment = \"#\"›"}));
    EXPECT_FALSE(contains(error, "last_line"));
  }
  EXPECT_FALSE(contains(read(file + "5,#x\n5,1\n"), "comment"));
}

TEST_F(Untidy, IntegersThatLoseDigitsGetAWarningInAnyFormat) {
  const std::int64_t id = (std::int64_t{1} << 60) + 1;
  tables::read_table(Data().add("n", std::vector{id, id + 1}), {}, lab.context());
  EXPECT_TRUE(lab.warned("loses digits"));
  load("n\n" + counted_up("") + std::to_string(-id) + "\n");
  EXPECT_TRUE(lab.warned("loses digits"));
  for (const char* file : {"n\n1e30\n2e17\n", "n\n1.5\n2e17\n"}) {
    load(file);
    EXPECT_TRUE(quiet()) << file;
  }
}

TEST_F(Untidy, ManyLevelsAreSortedAsStringsAre) {
  Random random(2);
  std::string file = "name\n9\n10\n";
  std::vector<std::string> cells;
  for (int row = 0; row < 20'000; ++row) {
    std::string cell = row % 2 == 0 ? "user" : "user of a long common start ";
    for (auto left = 1 + random.below(14); left > 0; --left) {
      cell += std::array{"a", "b", "Z", "é"}[random.below(4)];
    }
    file += cells.emplace_back(cell) + "\n";
  }
  const std::set<std::string> sorted(cells.begin(), cells.end());
  std::vector<std::string> levels{"9", "10"};
  levels.insert(levels.end(), sorted.begin(), sorted.end());
  const Frame table = load(file, {{"header", true}});
  ASSERT_EQ(table[0].levels(), levels);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    ASSERT_EQ(table[0].level(table[0].code(row + 2)), cells[row]);
  }
}

TEST(PlainWord, IsNeverANumberADateOrAGap) {
  const std::vector<std::string> pieces = {"1",    "12",  "2024", "-",     "/",          ".",  " ",
                                           ":30",  "e",   "E",    "T",     "Z",          "pm", "AM",
                                           "Sept", "may", "inf",  "inity", " UTC",       "$",  "€",
                                           "n",    "a",   "None", "ｅ",    "2024-01-31", "%"};
  Random random(4);
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string text;
    for (auto left = 1 + random.below(5); left > 0; --left)
      text += pieces[random.below(pieces.size())];
    if (!tables::is_plain_word(text)) continue;
    ASSERT_FALSE(tables::parse_number(text, '.') || tables::is_missing_number(text) ||
                 tables::parse_time(text, tables::DateOrder::day_first))
        << text;
  }
  EXPECT_TRUE(tables::is_plain_word("user-1f"));
}

}  // namespace
}  // namespace leaklab::test
