// Files as people save them: each gives the clean file's table, or an error that says what to do.
#include <unicode/ustring.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>

#include "reading.hpp"
#include "tables/stream_rows.hpp"
#include "tables/text_input.hpp"
#include "tables/unicode.hpp"

namespace leaklab::test {
namespace {

using SavedFile = Reading;
using TextFile = Reading;

const std::string rows = "Zürich,31,1.5\nOslo,40,1.75\nOslo,25,2.25\n";
const std::string clean = "city,age,height\n" + rows;
const std::string table = "city(c) Zürich Oslo Oslo | age(i) 31 40 25 | height 1.5 1.75 2.25";

std::string with(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST_F(SavedFile, OrdinaryFormsGiveTheCleanTableWithoutAWord) {
  const std::u16string wide = u"city,age,height\r\nZürich,31,1.5\r\nOslo,40,1.75\r\nOslo,25,2.25";
  for (const std::string& file : std::vector<std::string>{
           clean,
           with(clean, ",", ";"),
           with(clean, ",", "\t"),
           with(clean, ",", "|"),
           with(with(clean, ",", ";"), ".", ","),
           with(with(clean, ",", "\t"), ".", ","),
           with(clean, ",", " ,  "),
           with(clean, "\n", "\r\n"),
           with(clean, "\n", "\r"),
           with(clean, "\n", "\r\r\n"),
           with(clean, "\n", "\n\n  \n"),
           with(clean, "\n", ",\n"),
           "city,age,height\n" + with(rows, "\n", ",\n"),
           "city,age,height,,\n" + rows,
           clean + ",,\n,,\n\x1A",
           "```csv\n" + clean + "```\n",
           "\xEF\xBB\xBF" + clean,
           "sep=;\n" + with(clean, ",", ";"),
           "\"sep=:\"\r\n" + with(clean, ",", ":"),
           "\"" + with(with(clean, ",", "\", \""), "\n", "\"\n\"") + "\"",
           with(clean, "ü", "u\u0308"),
           with(clean, "Oslo", "Oslo\u00A0"),
           utf16(u"\uFEFF" + wide),
           utf16(u"\uFEFF" + wide, true),
           utf16(wide),
           utf16(wide, true),
           ",city,age,height\n0,Zürich,31,1.5\n1,Oslo,40,1.75\n2,Oslo,25,2.25\n",
           "Unnamed: 0,city,age,height\n0,Zürich,31,1.5\n1,Oslo,40,1.75\n2,Oslo,25,2.25\n",
       }) {
    EXPECT_EQ(read(file), table) << file;
    EXPECT_TRUE(quiet()) << file;
  }
}

TEST_F(SavedFile, TextAboveTheHeaderIsPassedOverWithAWarning) {
  for (const char* above : {"Survey\n", "Survey,,\n,,\n", "Survey, spring 2024\n\n",
                            "# one\n# two, three, four\n", "Exported,2024-01-31\nRows,3\n\n",
                            "Place,Body,Body\n", "Place,Body,\n", "\"Survey\nof towns\"\n"}) {
    EXPECT_EQ(read(above + clean), table) << above;
    EXPECT_TRUE(lab.warned("text above is ignored")) << above;
  }
  EXPECT_EQ(read("Rows,2\nBy,Ann\n\na,b\nx,1\ny,2\nx,3\n"), "a(c) x y x | b(i) 1 2 3");
  EXPECT_EQ(read("Heights\n\ncm\n150\n160\n"), "cm(i) 150 160");
  EXPECT_EQ(read("a,\"b,c\n" + clean, {{"skip", 1}}), table);
  EXPECT_TRUE(quiet());
}

TEST_F(SavedFile, RowNamesOfRAreLeftOut) {
  EXPECT_EQ(read("\"a\" \"b\"\n\"1\" 5 \"x y\"\n\"2\" 7 \"z\"\n"), "a(i) 5 7 | b(c) x y z");
  EXPECT_EQ(read("a\tb\ngene1\t5\t6\ngene2\t7\t8\n"), "a(i) 5 7 | b(i) 6 8");
  EXPECT_TRUE(lab.warned("row name"));
}

TEST_F(SavedFile, NumPyTextIsRead) {
  EXPECT_EQ(read("# x y\n1.5e+00 2.0e+00\n-3.5e+00  4.0e+00\n"), "x 1.5 -3.5 | y(i) 2 4");
  EXPECT_EQ(read("# x,y\n1.5,2\n3.5,4\n"), "x 1.5 3.5 | y(i) 2 4");
}

TEST_F(SavedFile, WithNoHeaderColumnsAreNumberedAndNoRowIsLost) {
  const std::string numbered = "1(c) Zürich Oslo Oslo | 2(i) 31 40 25 | 3 1.5 1.75 2.25";
  EXPECT_EQ(read(rows), numbered);
  EXPECT_TRUE(lab.warned("‹header = true›"));
  EXPECT_EQ(read(rows, {{"header", false}}), numbered);
  EXPECT_TRUE(quiet());
  EXPECT_EQ(read("F,no\nM,no\nF,yes\n"), "1(c) F M F | 2(c) no no yes");
  EXPECT_EQ(read("4\n5\n"), "1(i) 4 5");
  EXPECT_TRUE(is_error(read(rows, {{"columns", names({"age"})}}), {"‹header = true›"}));
}

TEST_F(SavedFile, NumbersCanBeNames) {
  EXPECT_EQ(read("land,2019,2020\nNO,5,7\nSE,6,9\n"), "land(c) NO SE | 2019(i) 5 6 | 2020(i) 7 9");
  EXPECT_EQ(read(",0,1\n0,5,7\n1,6,9\n"), "0(i) 5 6 | 1(i) 7 9");
  EXPECT_EQ(read("0,1\n0.5,0.25\n1.5,2.5\n"), "0 0.5 1.5 | 1 0.25 2.5");
  EXPECT_EQ(read("7,3\n5,6\n", {{"header", true}}), "7(i) 5 | 3(i) 6");
}

TEST_F(SavedFile, OneColumnIsNotSplitAtItsDecimalCommas) {
  EXPECT_EQ(read("height\n1,5\n1,75\n"), "height 1.5 1.75");
  EXPECT_EQ(read("full name\nAnn Lee\nBo Ek\n"), "full name(c) Ann Lee Bo Ek");
}

TEST_F(SavedFile, QuotesHoldDelimitersQuotesAndLineBreaks) {
  EXPECT_EQ(read("a,b\r\n\"x,\"\"y\"\"\",1\r\n\"p\r\nq\",2\r\n5\" tall,3\r\n\"Bud\" Ek,4\r\n"),
            "a(c) x,\"y\" p\nq 5\" tall \"Bud\" Ek | b(i) 1 2 3 4");
  EXPECT_EQ(read("a,b\nx;y;z,1\np;q;r,2\n"), "a(c) x;y;z p;q;r | b(i) 1 2");
}

TEST_F(SavedFile, AnOpenQuoteOrARaggedRowNamesItsLine) {
  EXPECT_TRUE(is_error(read(clean + "\"Bern,3,4\nOslo,1,2\n"), {"t.csv:5:", "never closed"}));
  EXPECT_TRUE(is_error(read(clean + "\"Bern,3,4\n\"Oslo\",1,2\n"), {"t.csv:5:", "never closed"}));
  EXPECT_TRUE(is_error(read("\"a,b\n1,2\n3,4\n"), {"t.csv:1:", "never closed"}));
  EXPECT_TRUE(is_error(read(clean + "\"a\nb\",1,2\nOslo,1"), {"t.csv:7:", "2 cells", "3 columns"}));
  EXPECT_TRUE(is_error(read(clean + "Oslo,1,2,3\n"), {"t.csv:5:", "4 cells"}));
  EXPECT_TRUE(is_error(read("a,b\n1,2,3\n4,5,6\n"), {"t.csv:2:", "3 cells"}));
  EXPECT_TRUE(is_error(read("a,b\n1,5,2,5\n3,5,4,5\n"), {"t.csv:2:", "4 cells"}));
}

TEST_F(SavedFile, UnitsFootnotesAndTotalsAreNeverData) {
  const std::string more = "Oslo,1,2\nOslo,1,2\n";
  const std::string units = "city,age,height\n,years,m\n" + rows;
  EXPECT_TRUE(is_error(read(units + more), {"t.csv:2:", "‹first_line = 3›"}));
  EXPECT_EQ(read(units, {{"first_line", 3}}), table);
  EXPECT_TRUE(is_error(read(clean + "Source: a survey\n"), {"t.csv:5:", "‹last_line = 4›"}));
  EXPECT_EQ(read(clean + "Source: a survey\n", {{"last_line", "4"}}), table);
  EXPECT_EQ(read(clean + "Total,96,5.5\n"), table);
  EXPECT_TRUE(lab.warned("totals"));
  EXPECT_EQ(load(clean + "Total,96,5.5\n", {{"last_line", 5}}).rows(), 4U);
  EXPECT_EQ(load(clean + "Total,96,5.5\n" + more).rows(), 6U);
}

TEST_F(SavedFile, JoinedFilesLoseTheirSecondHeader) {
  EXPECT_EQ(read("a,b\nx,1\n\xEF\xBB\xBF"
                 "a,b\ny,2\nx,3\n"),
            "a(c) x y x | b(i) 1 2 3");
  EXPECT_TRUE(lab.warned("header comes again"));
}

TEST_F(SavedFile, LegacyEncodingsAreRead) {
  EXPECT_EQ(read(with(clean, "ü", "\xFC")), table);
  EXPECT_TRUE(lab.warned("Windows-1252"));
  EXPECT_EQ(read("a,b\n\xC4\xE0,1\n", {{"encoding", "Windows-1251"}}), "a(c) Да | b(i) 1");
  EXPECT_TRUE(is_error(read("a,b\n\xFC,1\n", {{"encoding", "utf-8"}}), {"not valid UTF-8"}));
  EXPECT_TRUE(is_error(read(clean, {{"encoding", "utf-7"}}), {"windows-1252"}));
}

// The bytes are those that Python's codecs give.
TEST_F(SavedFile, EveryNamedEncodingIsRead) {
  for (const auto& [encoding, bytes, text] :
       std::vector<std::array<std::string, 3>>{{"latin1", "\xFF", "ÿ"},
                                               {"latin2", "\xB3\xF5", "łő"},
                                               {"latin9", "\xA4", "€"},
                                               {"mac", "\x8E", "é"},
                                               {"shift-jis", "\x95\x5C\x87\x40", "表①"},
                                               {"gbk", "\xE9\x46", "镕"},
                                               {"big5", "\xA5\x5C", "功"},
                                               {"euc-kr", "\x8C\x63\xC7\xD1", "똠한"},
                                               {"windows-1250", "\x9C", "ś"},
                                               {"windows-1251", "\xFF", "я"},
                                               {"windows-1252", "\x9C", "œ"},
                                               {"windows-1253", "\xEB", "λ"},
                                               {"windows-1254", "\xF0", "ğ"},
                                               {"windows-1256", "\xDF", "ك"},
                                               {"windows-1257", "\xF8", "ų"}}) {
    EXPECT_EQ(read("a,b\n" + bytes + ",1\n\x1A", {{"encoding", encoding}}),
              "a(c) " + text + " | b(i) 1");
  }
}

TEST_F(SavedFile, OneFileMayHoldBothUtf8AndWindows1252) {
  EXPECT_EQ(read("a,b\nZürich,1\nZ\xFCrich,2\n\x80 \xE2\x82,3\n"),
            "a(c) Zürich Zürich € â‚ | b(i) 1 2 3");
  EXPECT_EQ(read("+/v8,b\nx+AOQ-,1\n"), "+/v8(c) x+AOQ- | b(i) 1") << "it is not taken for UTF-7";
}

TEST(Decoder, TakesForUtf8WhatIcuDoes) {
  const std::string edges(
      "\x00\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5", 20);
  for (const std::size_t place : {0, 2, 60, 128, 129, 130, 258, 296}) {
    std::string text(300, 'a');
    for (std::size_t choice = 0; choice < 160'000; ++choice) {
      for (std::size_t i = 0, rest = choice; i < 4; ++i, rest /= 20)
        text[place + i] = edges[rest % 20];
      UErrorCode status = U_ZERO_ERROR;
      u_strFromUTF8(nullptr, 0, nullptr, text.data(), 300, &status);
      ASSERT_EQ(tables::is_utf8(text), status != U_INVALID_CHAR_FOUND) << place << ' ' << choice;
    }
  }
}

// Where a block of the file ends depends on the rows above, so it must not change a cell.
TEST(Decoder, GivesTheSameTextWhereverTheBytesAreCut) {
  const std::vector<std::string> pieces = {
      "a", "\n", "ü", "€", "😀", "\xF0\x9F", "\x81", "\xD8", "\xDC", std::string(1, '\0')};
  Random random(5);
  for (const char* encoding :
       {"CP1252", "UTF-8", "UTF-16LE", "UTF-32BE", "CP932", "GBK", "BIG5", "windows-949"}) {
    std::string bytes;
    while (bytes.size() < 20'000) bytes += pieces[random.below(pieces.size())];
    std::string whole;
    tables::Decoder(encoding).append(bytes, true, whole);
    std::string joined;
    tables::Decoder decoder(encoding);
    for (std::string_view rest = bytes; !rest.empty();) {
      const std::string_view part = rest.substr(0, 1 + random.below(5));
      rest.remove_prefix(part.size());
      decoder.append(part, rest.empty(), joined);
    }
    EXPECT_TRUE(joined == whole && tables::is_utf8(whole)) << encoding;
  }
}

TEST_F(SavedFile, NamesMatchInAnyCaseAndComeBackAsAsked) {
  EXPECT_EQ(read("GRÖSSE,Age \n1,2\n", {{"columns", names({"age", "größe"})}}),
            "age(i) 2 | größe(i) 1");
  EXPECT_EQ(read("x,X\n1,2\n", {{"columns", names({"X"})}}), "X(i) 2");
  EXPECT_TRUE(is_error(read(clean, {{"columns", names({"hieght"})}}),
                       {"t.csv:1:", "the nearest is \"height\""}));
  EXPECT_TRUE(is_error(read("a,b,a\n1,2,3\n"), {"columns 1 and 3"}));
  EXPECT_EQ(read("a,b,a\n1,2,3\n", {{"columns", names({"b"})}}), "b(i) 2");
  EXPECT_EQ(load(",a,b\n0,1,2\n").view().names(), std::vector<std::string>({"a", "b"}));
}

TEST_F(SavedFile, GzipIsUnpackedAndACutOneIsRefused) {
  gzFile packed = gzopen(folder.path("t.gz").c_str(), "wb");
  gzputs(packed, clean.c_str());
  gzclose(packed);
  const std::string bytes = folder.read("t.gz");
  EXPECT_EQ(read(bytes), table);
  EXPECT_TRUE(is_error(read(bytes.substr(0, bytes.size() - 6)), {"cut short"}));
}

TEST_F(SavedFile, StdinIsReadFromAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], clean.data(), clean.size()), static_cast<ssize_t>(clean.size()));
  close(ends[1]);
  const int original = dup(STDIN_FILENO);
  dup2(ends[0], STDIN_FILENO);
  EXPECT_EQ(describe(tables::read_table("-", {}, lab.context())), table);
  dup2(original, STDIN_FILENO);
}

TEST_F(SavedFile, WhatIsNoTableSaysWhatItIs) {
  EXPECT_TRUE(is_error(read(""), {"no table"}));
  EXPECT_TRUE(is_error(read("a,b\n"), {"no rows"}));
  EXPECT_TRUE(is_error(read("PK\x03\x04rest"), {".xlsx", "CSV"}));
  const auto error = [&](const std::string& path) {
    return error_of<BadInput>([&] { tables::read_table(path, {}, lab.context()); });
  };
  EXPECT_TRUE(contains(error(folder.path("none.csv")), "No such file"));
  EXPECT_TRUE(contains(error(folder.path()), "directory"));
}

TEST_F(TextFile, EveryEncodingAndLineEndGivesTheSameText) {
  for (const std::string& bytes : {std::string("a = \"é€\"\n"),
                                   std::string("\xEF\xBB\xBF"
                                               "a = \"é€\"\r\n"),
                                   std::string("a = \"\xE9\x80\"\r"),
                                   utf16(u"\uFEFFa = \"é€\"\r\n"), utf16(u"a = \"é€\"\n", true)}) {
    EXPECT_EQ(tables::read_text(folder.write("spec.toml", bytes)), "a = \"é€\"\n");
  }
}

// The files under arrays/ were written by NumPy and h5py; see write.py there.

std::string sample_path(const std::string& name) {
  return source_dir() / "tests/framework/tables/arrays" / name;
}

std::string sample(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(sample_path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::string npy(const std::string& header, const std::string& data = "") {
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

using Npy = Reading;
using Hdf5 = Reading;

const std::string matrix = "1 1.5 0.25 | 2(i) -2 4";

TEST_F(Npy, MatricesInEitherOrderAndVectorsAreRead) {
  EXPECT_EQ(read(sample("matrix.npy")), matrix);
  EXPECT_TRUE(lab.warned("dropped 1 of 3 rows"));
  EXPECT_EQ(read(sample("fortran.npy")), matrix);
  EXPECT_EQ(read(sample("fortran.npy"), {{"columns", names({"2"})}}), "2(i) -2 0 4");
  EXPECT_EQ(read(sample("vector.npy")), "1(i) 3 -1");
  EXPECT_EQ(read(sample("vector.npy"), {{"types", types("1", "categorical")}}), "1(c) 3 -1");
}

TEST_F(Npy, RecordsOfEveryKindAreRead) {
  EXPECT_EQ(read(sample("records.npy")),
            "i1(i) -3 7 | i2(i) -300 300 | u4(i) 4000000000 1 | f2 0.5 -2.5 | f4 1.25 8 | "
            "flag(c) true false | word(c) Zürich Oslo | bytes(c) ab abc | day(i) 19753 -1 | "
            "when 1.5 0.25");
}

TEST_F(Npy, WhatIsNoTableIsRefused) {
  EXPECT_TRUE(is_error(read(sample("cube.npy")), {"3 dimensions"}));
  EXPECT_TRUE(is_error(read(sample("complex.npy")), {"<c16"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '|O', 'shape': (1,)}")), {"|O"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '<f2', 'shape': (1,)}", std::string("\0\x7C", 2))),
                       {"row 1", "not a finite number"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '<f8', 'shape': (1000000000000000, 2)}")), {"MiB"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '<f8', 'shape': (1, 1000000000000)}")), {"100000"}));
}

TEST_F(Npy, AFileCutAnywhereIsRefused) {
  const std::string whole = sample("matrix.npy");
  for (std::size_t size = 6; size < whole.size(); size += 3) {
    EXPECT_TRUE(is_error(read(whole.substr(0, size)), {"cut short"})) << size;
  }
}

TEST_F(Hdf5, TheOnlyDatasetNeedsNoName) { EXPECT_EQ(read(sample("one.h5")), matrix); }

TEST_F(Hdf5, GroupsVectorsAndRecordsAreRead) {
  const std::string file = sample("several.h5");
  EXPECT_EQ(read(file, {{"dataset", "people"}}),
            "age(i) 31 40 | city(c) Zürich Oslo | member(c) TRUE FALSE");
  EXPECT_EQ(read(file, {{"dataset", "/people/age"}}), "age(i) 31 40");
  EXPECT_EQ(read(file, {{"dataset", "records"}}), "height 1.5 1.75 | code(c) ab c | note(c) x y");
}

TEST_F(Hdf5, AnUnclearOrDamagedFileIsRefusedWithoutTheLibrarysOwnOutput) {
  const std::string file = sample("several.h5");
  testing::internal::CaptureStderr();
  EXPECT_TRUE(is_error(read(file), {"‹dataset = NAME›", "people/age"}));
  EXPECT_TRUE(is_error(read(file, {{"dataset", "folk"}}), {"no dataset \"folk\"", "records"}));
  EXPECT_TRUE(is_error(read(file.substr(0, file.size() / 2)), {"whole file"}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Hdf5, ValuesInOtherFilesAreNotRead) {
  folder.write("one.h5", sample("one.h5"));
  EXPECT_TRUE(is_error(read(sample("several.h5"), {{"dataset", "linked"}}), {"no dataset"}));
  EXPECT_TRUE(is_error(read(sample("several.h5"), {{"dataset", "outside"}}), {"other files"}));
}

TEST(ArrayStream, GivesNumbersAndTextsRowByRow) {
  tables::RowStream numbers(sample_path("fortran.npy"), {{"1"}});
  std::vector<std::optional<double>> values;
  while (numbers.next()) values.push_back(numbers[0].number());
  EXPECT_EQ(values, (std::vector<std::optional<double>>{1.5, std::nullopt, 0.25}));

  tables::RowStream people(sample_path("several.h5"), {{"city", "age"}, {.dataset = "people"}});
  ASSERT_TRUE(people.next());
  EXPECT_EQ(people[0].key(), tables::Key::typed("Zürich", {}));
  EXPECT_EQ(people[1].key(), tables::Key::typed("31", {}));
  EXPECT_TRUE(people.next());
  EXPECT_FALSE(people.next());
}

}  // namespace
}  // namespace leaklab::test
