// .xlsx workbooks: those that openpyxl wrote, and others laid out as ECMA-376 allows.
#include <fmt/format.h>

#include "any_table.hpp"
#include "tables/stream_preview.hpp"

namespace leaklab::test {
namespace {

std::string little(std::size_t number, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(number >> (8 * i));
  return text;
}

// With no compression.
std::string zipped(const std::map<std::string, std::string>& files) {
  std::string bodies;
  std::string directory;
  for (const auto& [name, bytes] : files) {
    const auto sum = crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::string facts = little(20, 2) + little(0, 6) + little(33, 2) + little(sum, 4) +
                              little(bytes.size(), 4) + little(bytes.size(), 4) +
                              little(name.size(), 4);
    directory += "PK\1\2" + little(20, 2) + facts + little(0, 6) + little(0, 4) +
                 little(bodies.size(), 4) + name;
    bodies += "PK\3\4" + facts + name + bytes;
  }
  return bodies + directory + "PK\5\6" + little(0, 4) + little(files.size(), 2) +
         little(files.size(), 2) + little(directory.size(), 4) + little(bodies.size(), 4) +
         little(0, 2);
}

// Style 1 is a built-in date. String 0 has two fonts and a guide to its pronunciation.
std::string book_of(const std::string& rows) {
  const auto link = [](const char* role, const char* file) {
    return fmt::format(R"(<Relationship Id="{0}" Type="a/{0}" Target="{1}"/>)", role, file);
  };
  return zipped(
      {{"_rels/.rels", link("officeDocument", "xl/book.xml")},
       {"xl/book.xml",
        R"(<x:sheets><x:sheet name="a>b" sheetId="9" r:id="worksheet"/></x:sheets>)"},
       {"xl/_rels/book.xml.rels", link("worksheet", "/xl/one.xml") + link("styles", "s.xml") +
                                      link("sharedStrings", "../t.xml")},
       {"xl/s.xml", R"(<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>)"},
       {"t.xml",
        "<sst><si><r><t>R&amp;</t></r><r><t>D_x005F_x0041_</t></r><rPh><t>no</t></rPh></si></sst>"},
       {"xl/one.xml", "<?xml version='1.0'?><sheetData><!-- <row> -->" + rows + "</sheetData>"}});
}

std::string row_of(const Texts& cells) {
  std::string row = "<row>";
  for (const std::string& cell : cells) {
    row += cell.starts_with('<') ? cell : "<c t='inlineStr'><is><t>" + cell + "</t></is></c>";
  }
  return row + "</row>";
}

class Workbooks : public AnyTable {
 protected:
  void SetUp() override {
    if (contains(shown(people), "without minizip")) GTEST_SKIP() << "built without minizip";
  }

  std::string file(const std::string& rows) { return folder.write("t.xlsx", book_of(rows)); }

  const std::string people = fixture("files/people.xlsx");
};

TEST_F(Workbooks, CellsHaveTheirValuesBelowATitleInBothCalendars) {
  const std::string table =
      "town(c) Oslo,\n\"N\" Köln ? | pay 1.234 nan -0.5 | member(c) true false ? | "
      "born -3225 1.5 nan | start 0.25 0.75 nan | shift(i) 90000 0 nan | "
      "id(i) 9.00719925474099e+15 7 nan";
  EXPECT_EQ(shown(people, {}, {{"sheet", "people"}}), table);
  EXPECT_EQ(shown(people, {}, {{"sheet", "2"}, {"decimal", "comma"}}), table);
  EXPECT_EQ(shown(fixture("files/people1904.xlsx")), table);  // its other sheet is empty
  EXPECT_EQ(shown(packed("t.gz", host::read_file(people)), {}, {{"sheet", "People"}}), table);
}

TEST_F(Workbooks, LinesAreTheRowsOfTheSheet) {
  EXPECT_EQ(shown(people, {"id"}, {{"sheet", "People"}, {"first_line", 5}, {"last_line", 6}}),
            "id(i) 7");
  EXPECT_EQ(shown(people, {"2"}, {{"sheet", "People"}, {"skip", 6}, {"header", false}}), "2 -0.5");
  EXPECT_TRUE(private_rows(people, {{"id", "town"}, {.skip = 2, .sheet = "People"}}) ==
              keys_of({{"9007199254740991", "Oslo,\n\"N\""}, {"7", "Köln"}, {"", ""}}));
}

TEST_F(Workbooks, OfSeveralSheetsNoneIsGuessed) {
  EXPECT_TRUE(is_error(shown(people), {"several sheets", "\"Other\"", "\"People\""}));
  EXPECT_TRUE(is_error(shown(people, {}, {{"sheet", "x"}}), {"no sheet \"x\"", "\"Empty\""}));
  EXPECT_EQ(shown(people, {}, {{"sheet", "Other"}}), "x(i) 5");
  const std::string guarded =
      error_of<BadInput>([] { private_rows(fixture("files/people1904.xlsx"), {}); });
  EXPECT_TRUE(contains(guarded, "several sheets") && !contains(guarded, "People")) << guarded;
  EXPECT_TRUE(is_error(read("a\n1\n", {{"sheet", "x"}}), {"no .xlsx workbook"}));
}

TEST_F(Workbooks, FormulasSharedTextsAndFarColumnsAreRead) {
  const std::string rows =
      row_of({"name", "day", "<c r='AAA1' t='str'><v>far</v></c>"}) +
      row_of({"<c t='s'><v>0</v></c>", "<c s='1'><v>59</v></c>",
              "<c r='AAA2'><f>1+0.1</f><v>1.1000000000000001</v></c>"}) +
      row_of({"<c t='str'><f>A1</f><v>name</v></c>", "<c s='1'><v>61</v></c>"}) +
      row_of({"<c/>", "<c t='d'><v>1970-01-03</v></c>", "<c r='AAA4'><f>A9</f></c>"});
  EXPECT_EQ(shown(file(rows), {}, {{"header", true}}),
            "name(c) R&D_x0041_ name ? | day(i) -25509 -25508 2 | far 1.1 nan nan");
  EXPECT_TRUE(private_rows(file(rows), {{"far"}}) == keys_of({{"1.1"}, {""}, {""}}));
}

TEST_F(Workbooks, DamageIsAnError) {
  const std::string header = row_of({"a"});
  std::string changed = book_of(header + row_of({"intact"}));
  changed[changed.find("intact")] = 'X';
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "<c>";
  for (const std::string& bytes :
       {changed, changed.substr(0, 400), book_of(header + "<row>"),
        book_of(header + "<row r='1'/>"), book_of(header + row_of({"<c t='s'><v>1</v></c>"})),
        book_of(header + row_of({deep}))}) {
    EXPECT_TRUE(is_error(shown(folder.write("t.xlsx", bytes)), {"t.xlsx: ", "damaged"}));
  }
  EXPECT_TRUE(is_error(shown(folder.write("t.npz", zipped({{"a.npy", "x"}}))), {"zip archive"}));
}

TEST_F(Workbooks, AReleaseCountsEveryRowUpToTheLastThatIsRecorded) {
  const auto full = [](int number) {
    return fmt::format("<row r='{}'><c><v>7</v></c></row>", number);
  };
  for (const Texts& header : {Texts{"a"}, Texts{"a", "b"}}) {
    const auto rows = [&](const std::string& below) {
      return private_rows(file(row_of(header) + below), {.columns = {"a"}, .every_row = true});
    };
    for (const std::string& blank :
         {row_of({}), row_of({"<c/>"}), row_of({" "}), Texts::value_type()}) {
      EXPECT_TRUE(rows(blank + full(3)) == keys_of({{""}, {"7"}})) << blank;
      EXPECT_EQ(rows(full(2) + blank).size(), blank.empty() ? 1U : 2U) << blank;
    }
  }
}

TEST_F(Workbooks, ADryRunTakesNoRowForTheHeader) {
  const auto header_line = [&](const std::string& rows, const char* name, std::size_t skip) {
    return tables::preview_stream(file(rows), {{name}, {.skip = skip}}).reading.header_line;
  };
  const std::string narrow = row_of({"name"}) + row_of({"Ann"}) + row_of({"Bob"});
  const std::string ragged =
      row_of({"name", "ill"}) + row_of({"Ann", "flu"}) + row_of({"Bob", "cold", "a note"});
  for (const std::string& rows : {narrow, ragged}) {
    EXPECT_EQ(header_line(rows, "name", 0), 1U);
    EXPECT_THROW(header_line(rows, "Bob", 2), BadInput);
  }
  EXPECT_EQ(header_line(row_of({"A title"}) + row_of({}) + ragged, "name", 2), 3U);
}

TEST_F(Workbooks, NoRowChangesHowThePrivateReaderTakesAnother) {
  const std::vector<Texts> usual = {
      {"1", "<c><v>20.125</v></c>", "x"}, {"2"}, {" "}, {"3", "7", "5\""}};
  const std::vector<Texts> awkward = {{},
                                      {"<c/>"},
                                      {"\"open"},
                                      {"a\n4,5,6\n7", "40,5"},
                                      {"sep=;"},
                                      {"\uFEFF"},
                                      {"Total", "<c t='e'><v>#N/A</v></c>"},
                                      {"9", "<c s='1'><v>1e300</v></c>"},
                                      {"9", "8", "7", "<c r='XFD1'><v>1</v></c>"}};
  for (int way = 0; way < 4; ++way) {
    const bool named = way % 2 == 0;
    const tables::StreamOptions options{
        .columns = named ? Texts{"id", "pay", "note"} : Texts{"1", "2", "5"},
        .format = {.header = named},
        .every_row = way >= 2};
    const auto rows_with = [&](const Texts& more, std::size_t place) {
      std::string rows = named ? row_of({"id", "pay", "note"}) : "";
      for (std::size_t i = 0; i < usual.size(); ++i) {
        rows += (i == place ? row_of(more) : "") + row_of(usual[i]);
      }
      return private_rows(file(rows), options);
    };
    const KeyRows rows = rows_with({}, usual.size());
    ASSERT_EQ(rows.size(), options.every_row ? 4U : 3U);
    EXPECT_TRUE(rows[0][1] == tables::Key::typed("20.125", {}));
    for (std::size_t i = 0; i < awkward.size(); ++i) {
      for (const std::size_t place : {0, 1, 2}) {
        EXPECT_TRUE(differ_by_one_row(rows, rows_with(awkward[i], place), place))
            << way << ' ' << i;
      }
    }
  }
}

}  // namespace
}  // namespace leaklab::test
