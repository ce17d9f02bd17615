// Files that state no encoding, in both readers.
#include <unicode/ustring.h>

#include "reading.hpp"
#include "tables/stream_rows.hpp"
#include "tables/text_input.hpp"

namespace leaklab::test {
namespace {

using Texts = std::vector<std::string>;

class UnstatedEncoding : public Reading {
 protected:
  void expect_column(const std::string& file, const std::string& name, const Texts& expected) {
    const Frame table = load(file, {{"columns", names({name})}, {"header", true}});
    ASSERT_EQ(table.rows(), expected.size());
    tables::RowStream rows(folder.write("t.csv", file), {{name}});
    for (std::size_t row = 0; row < expected.size(); ++row) {
      ASSERT_EQ(table[0].level(table[0].code(row)), expected[row]) << row;
      ASSERT_TRUE(rows.next());
      ASSERT_TRUE(rows[0].key() == tables::Key::typed(expected[row], rows.format()))
          << expected[row];
    }
    EXPECT_FALSE(rows.next());
  }
};

// Each of these texts holds two bytes that would be a character of UTF-8.
TEST_F(UnstatedEncoding, Windows1252IsNotReadInPartAsUtf8) {
  expect_column(
      "k,w\n1,\x84"
      "Fu\xDF\x93\n2,\xC9T\xC9\xA0!\n",
      "w", {"„Fuß“", "ÉTÉ !"});
  expect_column("k,\x84Ma\xDF\x93\n1,x\n2,y\n", "„Maß“", {"x", "y"});
  EXPECT_EQ(tables::read_text(folder.write("s.toml", "# \x84\nFu\xDF\x93")), "# „\nFuß“");
}

TEST_F(UnstatedEncoding, TheWarningNamesTheLine) {
  load("a,b\n1,x\n2,\xFC\n3,\xE9\n");
  EXPECT_TRUE(lab.warned("t.csv:3: column \"b\": the text is not UTF-8"));
  load("a,\xFC\n1,2\n3,4\n");
  EXPECT_TRUE(lab.warned("t.csv:1: the text is not UTF-8"));
}

// Or a user would count as two, and could give twice the rows that a query allows.
TEST_F(UnstatedEncoding, ACellIsReadAlikeWhateverIsBesideIt) {
  const std::string file = "id,town\nJOS\xC9\x92S,Oslo\nJOS\xC9\x92S,K\xF6ln\n";
  const std::string id(load(file)[0].level(0));
  expect_column(file, "id", {id, id});
  EXPECT_EQ(load(file, {{"encoding", "windows-1252"}})[0].levels(), Texts{"JOSÉ’S"});
  expect_column("a,b\nKöln,cut \xC3\nKöln,whole\n", "a", {"Köln", "Köln"});
}

bool is_valid_utf8(const std::string& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.c_str(), -1, &status);
  return status != U_INVALID_CHAR_FOUND;
}

TEST_F(UnstatedEncoding, WesternTextIsTheSameInWindows1252UnlessACellIsValidUtf8) {
  const std::vector<std::pair<std::string, char>> letters = {
      {"a", 'a'},    {"T", 'T'},    {"ß", '\xDF'}, {"É", '\xC9'}, {"Ã", '\xC3'}, {"Ö", '\xD6'},
      {"é", '\xE9'}, {"â", '\xE2'}, {"ñ", '\xF1'}, {"ü", '\xFC'}, {"œ", '\x9C'}, {"€", '\x80'},
      {"„", '\x84'}, {"“", '\x93'}, {"’", '\x92'}, {"…", '\x85'}, {"«", '\xAB'}, {"»", '\xBB'}};
  Random random(7);
  std::string modern = "a,b\n";
  std::string legacy = modern;
  std::array<Texts, 2> columns;
  for (std::size_t cells = 0; cells < 6000;) {
    std::string text = "x";
    std::string bytes = text;
    for (std::size_t left = 1 + random.below(8); left > 0; --left) {
      const auto& [letter, byte] = letters[random.below(letters.size())];
      text += letter;
      bytes += byte;
    }
    if (bytes != text && is_valid_utf8(bytes)) continue;
    const char end = cells % 2 == 0 ? ',' : '\n';
    modern += text + end;
    legacy += bytes + end;
    columns[cells++ % 2].push_back(text);
  }
  for (const std::string& file : {modern, legacy}) {
    expect_column(file, "a", columns[0]);
    expect_column(file, "b", columns[1]);
    EXPECT_EQ(lab.warned("Windows-1252"), file == legacy);
  }
}

}  // namespace
}  // namespace leaklab::test
