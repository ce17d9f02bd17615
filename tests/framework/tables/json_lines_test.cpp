// JSON lines, of which each is read by itself.
#include "any_table.hpp"

namespace leaklab::test {
namespace {

class JsonLines : public AnyTable {
 protected:
  std::string file(const std::string& lines) { return folder.write("t.jsonl", lines); }
};

TEST_F(JsonLines, KeysAreColumnsInAnyOrderAndMayBeAbsent) {
  const std::string lines =
      "\uFEFF{\"a\": 1.234, \"b\": \"Z\\u00fcrich\", \"ok\": true}\r\n\n"
      "{\"b\": null, \"a\": NaN, \"day\": \"2024-01-31\"}\n"
      "{\"ok\": false, \"a\": -2e3, \"b\": \"NaN \\\" x\", \"n\": NaN}";
  const std::string table =
      "a 1.234 nan -2000 | b(c) Zürich ? NaN \" x | ok(c) true ? false | day(i) nan 19753 nan | "
      "n(c) ? ? ?";
  EXPECT_EQ(shown(file(lines)), table);
  EXPECT_EQ(shown(file(lines), {}, {{"decimal", "comma"}}), table);
  EXPECT_EQ(shown(packed("unnamed", lines)), table);
}

TEST_F(JsonLines, IdsKeepAllTheirDigits) {
  const std::string ids = file("{\"id\":18446744073709551617}\n{\"id\":-9007199254740993}\n");
  EXPECT_EQ(shown(ids, {}, {{"types", types("id", "categorical")}}),
            "id(c) 18446744073709551617 -9007199254740993");
}

TEST_F(JsonLines, WhatIsNestedOrRaggedIsAnErrorOnlyOnceItIsUsed) {
  const std::string lines = file(
      "{\"v\":null,\"r\":[1],\"o\":{\"v\":1},\"twice\":1}\n"
      "{\"v\":[1,null],\"r\":[1,2],\"twice\":1,\"twice\":2}\n{\"v\":[3,4]}\n");
  EXPECT_EQ(shown(lines, {"v.1", "v.2"}), "v.1(i) nan 1 3 | v.2(i) nan nan 4");
  EXPECT_TRUE(is_error(shown(lines, {"r"}), {"t.jsonl:2:", "\"r\""}));
  EXPECT_TRUE(is_error(shown(lines, {"o"}), {"t.jsonl:1:", "nested"}));
  EXPECT_TRUE(is_error(shown(lines, {"twice"}), {"t.jsonl:2:", "repeated"}));
}

TEST_F(JsonLines, ALineThatIsNoObjectIsNamed) {
  for (const char* line : {"{\"a\":", "[1]", "7", "null", "{\"a\":1}{\"a\":2}"}) {
    EXPECT_TRUE(is_error(shown(file("{\"a\":1}\n\n" + std::string(line))), {"t.jsonl:3:"})) << line;
  }
  EXPECT_TRUE(is_error(shown(file("{\"a\":Infinity}")), {"not a finite"}));
  EXPECT_TRUE(is_error(shown(file("[{\"a\":1}]")), {"JSON array"}));
}

TEST_F(JsonLines, NoLineChangesHowThePrivateReaderTakesAnother) {
  const Texts usual = {R"({"id":1000000000000000001,"pay":20.125,"v":[1,2]})",
                       R"({"pay":"7","id":1000000000000000002})"};
  const tables::StreamOptions options{{"id", "pay", "v.2"}};
  const KeyRows rows = private_rows(file(usual[0] + '\n' + usual[1]), options);
  ASSERT_TRUE(rows ==
              keys_of({{"1000000000000000001", "20.125", "2"}, {"1000000000000000002", "7", ""}}));
  for (const std::string& line :
       Texts{R"({"pay":"forty","v":3})", R"({"pay":{"a":1},"v":[1,2,3],"new":1})",
             R"({"pay":1e999})", R"({"id":1,"id":2})", R"({"pay":"open)", "{", "\"", "[]", "",
             "\x1F\x8B\x08", "PAR1\x15", "\xFF", std::string("\0{", 2),
             "{\"v\":" + std::string(100'000, '['), std::string(tables::max_row_bytes + 1, 'x')}) {
    for (std::size_t place = 0; place <= usual.size(); place += line.size() > 1000 ? 9 : 1) {
      Texts lines = usual;
      lines.insert(lines.begin() + static_cast<long>(place), line);
      const std::string more = file(lines[0] + '\n' + lines[1] + '\n' + lines[2]);
      EXPECT_TRUE(differ_by_one_row(rows, private_rows(more, options), place))
          << line.substr(0, 40);
    }
  }
}

TEST_F(JsonLines, ThePrivateReaderTakesNoNameOrFormatFromARow) {
  EXPECT_TRUE(private_rows(file(""), {{"a"}}).empty());
  EXPECT_EQ(private_rows(file("{\"b\":1}\nbroken\n"), {}).size(), 2U);
  const auto refusal = [](const std::string& path, const tables::StreamOptions& options) {
    return error_of<BadInput>([&] { private_rows(path, options); });
  };
  EXPECT_TRUE(
      contains(refusal(file("{\"a\":1}"), {.columns = {"a"}, .others = true}), "name each"));
  for (const char* first : {"{\"a\":1}", "{}", " { \"a\": 1}"}) {
    const std::string unnamed = folder.write("t.txt", first + std::string("\n{\"a\":2}"));
    EXPECT_TRUE(contains(refusal(unnamed, {}), "read_as")) << first;
    EXPECT_EQ(private_rows(unnamed, {{"a"}, {.read_as = "jsonl"}}).size(), 2U);
  }
  EXPECT_TRUE(contains(refusal(file("[\n  {\"a\": 1}\n]"), {}), "JSON array"));
}

TEST_F(JsonLines, NoKeyStandsInForAnother) {
  const std::string lines = file("{\"t\":1,\"T\":20}\n{\"T\":30}\n{\"t\":2,\"t \":40}\n");
  EXPECT_TRUE(private_rows(lines, {{"t", "T"}}) == keys_of({{"1", "20"}, {"", "30"}, {"2", ""}}));
  EXPECT_TRUE(private_rows(lines, {{"t"}}) == keys_of({{"1"}, {""}, {"2"}}));
}

TEST_F(JsonLines, BothReadersTakeWindows1252AndMarkedUtf16) {
  const auto expect_read = [&](const std::string& bytes) {
    EXPECT_EQ(shown(file(bytes), {"n", "a"}), "n(i) 4 | a(c) Köln");
    EXPECT_TRUE(private_rows(file(bytes), {{"n", "a"}}) == keys_of({{"4", "Köln"}}));
  };
  for (const bool big : {false, true})
    expect_read(utf16(u"\uFEFF{\"a\":\"Köln\",\"n\":4}\r\n", big));
  EXPECT_TRUE(quiet());
  expect_read("{\"a\":\"K\xF6ln\",\"n\":4}");
  EXPECT_TRUE(contains(lab.recorder().warnings.at(0), "Windows-1252"));
  expect_read("{\"a\":\"Köln\",\"b\":\"\xE9\",\"n\":4}");
}

TEST_F(JsonLines, LinesAreChosenAsInCsv) {
  const std::string lines = file("{\"a\":1}\n\n{\"a\":3}\n{\"a\":4}\n{\"a\":");
  EXPECT_TRUE(is_error(shown(lines), {"t.jsonl:5:", "last_line = 4"}));
  EXPECT_EQ(shown(lines, {}, {{"last_line", 4}}), "a(i) 1 3 4");
  EXPECT_EQ(shown(lines, {}, {{"first_line", 3}, {"last_line", 3}}), "a(i) 3");
  EXPECT_EQ(shown(lines, {}, {{"skip", 3}, {"last_line", 4}}), "a(i) 4");
  EXPECT_TRUE(private_rows(lines, {{"a"}, {.skip = 2}}) == keys_of({{"3"}, {"4"}, {""}}));
  const tables::StreamOptions released{{"a"}, {.first_line = 2, .last_line = 3}, false, true};
  EXPECT_TRUE(private_rows(lines, released) == keys_of({{"3"}}));
}

}  // namespace
}  // namespace leaklab::test
