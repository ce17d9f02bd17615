// Parquet and Feather files: those that pyarrow wrote, and those that leaklab writes.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "any_table.hpp"
#include "containers/arrow_module.hpp"
#include "data/arrow_types.hpp"
#include "data/columns.hpp"
#include "tables/array.hpp"

namespace leaklab::test {
namespace {

using Columns = std::vector<Data::Column>;
using Type = Data::Type;

const Texts three_formats = {"files/types.parquet", "files/types.feather", "files/types.arrows"};

bool has_arrow() { return std::filesystem::exists(build_dir() / "lib/leaklab/arrow.so"); }

// All that can be read.
Columns columns_in(const std::string& file) {
  const tables::OpenTable table(file, {});
  std::vector<std::size_t> wanted;
  for (std::size_t i = 0; i < table.array->header.names.size(); ++i) {
    const std::string& name = table.array->header.names[i];
    if (!name.starts_with("ragged") && name != "record") wanted.push_back(i);
  }
  return table.array->read(wanted, 0, table.array->rows);
}

Data::Column stored_as(const std::string& format, const Texts& texts) {
  return {.name = "a", .type = Type::text, .texts = texts, .storage = {.format = format}};
}

class ArrowFiles : public AnyTable {
 protected:
  void SetUp() override {
    if (!has_arrow()) GTEST_SKIP() << "built without Arrow";
  }

  std::string saved(const Columns& columns) {
    return folder.write("t.parquet", tables::parquet_file(columns, "t.parquet"));
  }
};

TEST_F(AnyTable, ParquetIsReadOrTheErrorSaysHowToGetArrow) {
  const std::string table = shown(fixture("files/indexed.parquet"));
  if (has_arrow()) {
    EXPECT_EQ(table, "age(i) 31 40 52");
    EXPECT_EQ(tables::RowStream(fixture("files/indexed.parquet"), {.others = true}).other_columns(),
              Texts{"age"});
  } else {
    EXPECT_TRUE(is_error(table, {"indexed.parquet", "libarrow", "conda"}));
  }
}

TEST_F(ArrowFiles, EveryTypeHasItsValue) {
  for (const std::string& name : three_formats) {
    const std::string file = fixture(name);
    EXPECT_EQ(shown(file, {"last", "small", "count", "real", "half"}),
              "last(i) 1 2 3 | small(i) -3 nan 7 | count(i) 1 2 4000000000 | real 1.25 nan nan | "
              "half 0.5 -2.5 5.96046447753906e-08");
    EXPECT_EQ(shown(file, {"flag", "word", "code", "grade", "nothing"}),
              "flag(c) true ? false | word(c) Zürich ? ? | code(c) 07 1 07 | grade(c) high low ? | "
              "nothing(c) ? ? ?");
    EXPECT_EQ(shown(file, {"price", "huge", "day", "when", "clock", "wait"}),
              "price 1.234 -0.05 nan | huge 1e+40 -1 0 | day(i) 19753 -1 nan | when 1.5 nan 1.5 | "
              "clock 0.25 0.75 nan | wait 90.5 -1 nan");
    EXPECT_EQ(shown(file, {"price"}, {{"decimal", "comma"}}), "price 1.234 -0.05 nan");
    EXPECT_EQ(shown(file, {"id"}, {{"types", types("id", "categorical")}}),
              "id(c) 1152921504606846976 1152921504606846977 1152921504606846976");
    EXPECT_TRUE(private_rows(file, {{"id", "price", "when"}}) ==
                keys_of({{"1152921504606846976", "1.234", "1970-01-02 12:00"},
                         {"1152921504606846977", "-0.05", ""},
                         {"1152921504606846976", "", "1970-01-02T13:00+01:00"}}));
  }
}

TEST_F(ArrowFiles, AListOfEqualLengthsIsThatManyColumns) {
  for (const std::string& name : three_formats) {
    const std::string file = fixture(name);
    EXPECT_EQ(shown(file, {"fixed.2", "list.1", "fixed.1", "list.2"}),
              "fixed.2(i) 2 4 nan | list.1(i) nan 1 nan | fixed.1(i) 1 3 5 | list.2(i) nan 2 nan");
    EXPECT_EQ(shown(file, {"Fixed"}), "fixed.1(i) 1 3 5 | fixed.2(i) 2 4 nan");
    EXPECT_EQ(shown(file, {"fixed.2", "code"}, {{"na", names({"2", "07"})}}),
              "fixed.2(i) nan 4 nan | code(c) ? 1 ?");
    EXPECT_TRUE(is_error(shown(file, {"ragged.1"}), {"\"ragged\"", "differ in length"}));
    EXPECT_TRUE(is_error(shown(file, {"record"}), {"\"record\"", "Arrow type"}));
  }
}

TEST_F(ArrowFiles, NoRowDecidesWhichListsThePrivateReaderTakes) {
  const std::string file = fixture("files/types.parquet");
  for (const Data& data : {Data(file), Data(columns_in(file))}) {
    EXPECT_TRUE(private_rows(data, {{"fixed.2"}}) == keys_of({{"2"}, {"4"}, {""}}));
    EXPECT_THROW(private_rows(data, {{"list.1"}}), BadInput);
    EXPECT_TRUE(
        contains(error_of<BadInput>([&] { private_rows(data, {{"list"}}); }), "fixed size"));
  }
}

TEST_F(ArrowFiles, AStreamInMemoryHasTheSameColumns) {
  const auto file = tables::arrow_module("").open_feather(
      tables::ByteInput(fixture("files/types.feather")).whole_file().release(), SIZE_MAX);
  std::vector<int> all(22);
  std::iota(all.begin(), all.end(), 0);
  ArrowArrayStream stream;
  file->stream(all, 2, &stream);
  const Data data = Data::from_arrow(&stream);
  const Texts some = {"list.2", "fixed.1", "price", "clock", "wait", "grade", "last"};
  EXPECT_EQ(shown(data, some), shown(fixture("files/types.parquet"), some));
  EXPECT_TRUE(is_error(shown(data, {"ragged"}), {"lists of one length"}));
}

TEST_F(ArrowFiles, WhatIsWrittenHasTheTypesAndCellsThatWereRead) {
  const Columns before = columns_in(fixture("files/types.parquet"));
  const Columns after = columns_in(saved(before));
  ASSERT_EQ(after.size(), 22U);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto facts = [](const Data::Column& column) {
      const Data::Storage& held = column.storage;
      return std::tie(column.name, held.format, held.nullable, held.codes, held.ordered, held.list,
                      held.list_format);
    };
    EXPECT_EQ(facts(after[i]), facts(before[i]));
    for (std::size_t row = 0; row < 3; ++row) {
      EXPECT_EQ(host::stored_form(after[i], row), host::stored_form(before[i], row))
          << after[i].name;
    }
  }
  for (const char* name : {"real", "word", "list.1"}) {  // a null beside NaN, "" or a null item
    const auto column = std::ranges::find(after, name, &Data::Column::name);
    const std::size_t other = name == std::string("list.1") ? 0 : 1;
    EXPECT_NE(host::stored_form(*column, other), host::stored_form(*column, 2)) << name;
  }
  EXPECT_EQ(after[6].texts[0], " Zürich ");
}

TEST_F(ArrowFiles, ADictionaryTellsOfNoLevelOrRowThatIsNotInTheFile) {
  Data::Column column = stored_as("u", {"b", "c", "a"});
  column.storage.codes = "c";
  const std::string bytes = tables::parquet_file({column}, "");
  EXPECT_TRUE(contains(bytes, std::string("\1\0\0\0a\1\0\0\0b\1\0\0\0c", 15)));
  column.storage.ordered = true;
  column.storage.order = {"c", "rare", "a", "b"};
  EXPECT_FALSE(contains(tables::parquet_file({column}, ""), "rare"));
  const tables::TableOptions options{.keeps_cells = true};
  EXPECT_EQ(describe(tables::read_table(saved({column}), options, lab.context())), "a(c) b c a");
}

TEST_F(ArrowFiles, AColumnGetsAWiderTypeIfOneValueDoesNotFit) {
  const auto format_of = [&](const Data::Column& column) {
    const Data::Column found = columns_in(saved({column})).at(0);
    EXPECT_EQ(shown(Data({found})), shown(Data({column})));
    return found.storage.format;
  };
  const auto numbers = [](const std::string& format, const auto& values) {
    Data::Column column = Data().add("a", values).columns().at(0);
    column.storage.format = format;
    return column;
  };
  using Wholes = std::vector<std::int64_t>;
  EXPECT_EQ(format_of(numbers("c", Wholes{-128, 127})), "c");
  EXPECT_EQ(format_of(numbers("c", Wholes{-128, 128})), "l");
  EXPECT_EQ(format_of(numbers("L", Wholes{1, -1})), "l");
  EXPECT_EQ(format_of(numbers("f", std::vector{0.5, 0.1})), "g");
  EXPECT_EQ(format_of(numbers("e", std::vector{2048.0, 2049.0})), "g");
  EXPECT_EQ(format_of(numbers("d:4,2", std::vector{-99.99, 0.1})), "d:4,2");
  EXPECT_EQ(format_of(numbers("d:4,2", std::vector{100.0, 0.1})), "g");
  EXPECT_EQ(format_of(numbers("d:4,2", std::vector{0.125})), "g");
  EXPECT_EQ(format_of(numbers("tDm", std::vector{1.5})), "tDm");
  EXPECT_EQ(format_of(stored_as("b", {"true", "*"})), "U");
  EXPECT_EQ(format_of(stored_as("ttm", {"23:59:59.5"})), "ttm");
}

TEST_F(ArrowFiles, CsvParquetAndMemoryGiveOneTable) {
  const Texts words = {"Oslo", "Zürich", " padded ", "a, b", "", "NA"};
  Random random(5);
  for (std::size_t trial = 0; trial < 24; ++trial) {
    const std::size_t count = trial < 2 ? 70'000 : 20 + random.below(300);  // twice over a batch
    std::vector<double> reals;
    std::vector<std::int64_t> ids;
    Texts towns;
    Texts digits;
    std::string csv = "real,id,town,digits\n";
    while (reals.size() < count) {
      reals.push_back(random.below(10) == 0 ? unknown : std::exp(8 * random.normal()));
      ids.push_back((std::int64_t{1} << 60) + static_cast<std::int64_t>(random.below(50)));
      towns.push_back(words[random.below(words.size())]);
      digits.push_back(std::to_string(random.below(trial % 3 == 0 ? 2000 : 5)));
      csv +=
          fmt::format("{},{},\"{}\",{}\n", reals.back(), ids.back(), towns.back(), digits.back());
    }
    const Data memory =
        Data().add("real", reals).add("id", ids).add("town", towns).add("digits", digits);
    tables::TableOptions options{.missing = static_cast<tables::Missing>(trial / 2 % 3)};
    if (trial % 2 == 0) options.types = {{"id", "categorical"}};
    const Data text = folder.write("t.csv", csv);
    const Frame expected = tables::read_table(text, options, lab.context());
    for (const Data& data : {memory, Data(saved(memory.columns()))}) {
      const Frame found = tables::read_table(data, options, lab.context());
      ASSERT_EQ(found.view().names(), expected.view().names());
      for (std::size_t i = 0; i < expected.columns(); ++i) {
        ASSERT_EQ(found[i].type(), expected[i].type()) << trial;
        ASSERT_EQ(found[i].levels(), expected[i].levels()) << trial;
        ASSERT_TRUE(std::ranges::equal(found[i].values(), expected[i].values(), [](auto a, auto b) {
          return a == b || (std::isnan(a) && std::isnan(b));
        })) << trial;
      }
      const Texts all = found.view().names();
      ASSERT_TRUE(count > 1000 || private_rows(data, {all}) == private_rows(text, {all})) << trial;
    }
  }
}

TEST_F(ArrowFiles, GzipIsUnpackedAndWithNoHeaderTheNameDecides) {
  for (const std::string& name : three_formats) {
    const std::string file = packed(name.substr(6) + ".gz", host::read_file(fixture(name)));
    EXPECT_EQ(shown(file, {"last"}), "last(i) 1 2 3");
    EXPECT_TRUE(private_rows(file, {{"last"}, {.header = false}}) ==
                keys_of({{"1"}, {"2"}, {"3"}}));
  }
}

TEST_F(ArrowFiles, ATableThatIsTooLargeIsRefusedBeforeItIsRead) {
  const tables::TableOptions options{.columns = {"last"}, .memory_limit = 16};
  EXPECT_TRUE(contains(error_of<BadInput>([&] {
                         tables::read_table(fixture("files/types.parquet"), options, lab.context());
                       }),
                       "over the limit"));
}

TEST_F(ArrowFiles, NoValueDecidesWhetherAFileIsRead) {
  const std::string file = fixture("files/odd.feather");
  EXPECT_TRUE(private_rows(file, {{"word", "coded", "price", "listed.1", "day"}}) ==
              keys_of({{"a", "a", "1", "1", "1970-01-01"},
                       {"Köln", "Köln", "99999", "99999", "1970-01-02 00:00:00.001"}}));
  EXPECT_EQ(private_rows(file, {{"clock"}}).size(), 2U);
}

TEST_F(ArrowFiles, BytesOfAFixedSizeAreHexadecimalAndAreWrittenBack) {
  EXPECT_EQ(shown(fixture("files/odd.feather"), {"uuid"}),
            "uuid(c) 000102030405060708090a0b0c0d0e0f ?");
  Data::Column column = stored_as("w:2", {"12e3", "00ff", "", "12e3", "00ff"});
  EXPECT_TRUE(contains(tables::parquet_file({column}, ""), std::string("\x12\xE3\0\xFF", 4)));
  EXPECT_EQ(shown(saved({column})), "a(c) 12e3 00ff ? 12e3 00ff");
  EXPECT_EQ(columns_in(saved({column})).at(0).storage.format, "w:2");
  column.texts[0] = "rest";
  EXPECT_EQ(columns_in(saved({column})).at(0).storage.format, "U");
}

TEST_F(ArrowFiles, ATextThatIsTakenForAGapGetsAWarning) {
  const std::string file = saved({stored_as("u", {"DE", "NA", "", "?"})});
  EXPECT_EQ(shown(file, {}, {{"na", "NA"}}), "a(c) DE ? ? ?");
  EXPECT_TRUE(quiet());
  EXPECT_EQ(shown(file), "a(c) DE ? ? ?");
  ASSERT_EQ(lab.recorder().warnings.size(), 1U);
  EXPECT_TRUE(contains(lab.recorder().warnings[0], "\"NA\" is a text and no null"));
}

TEST_F(ArrowFiles, AChoiceOfLinesIsNeverIgnoredInSilence) {
  const Data memory = Data().add("a", std::vector{1.5, 2.5});
  const std::string file = saved(memory.columns());
  for (const char* key : {"skip", "first_line", "last_line"}) {
    EXPECT_TRUE(is_error(shown(file, {}, {{key, 1}}), {"has no lines", key}));
    lab.recorder().warnings.clear();
    EXPECT_EQ(shown(memory, {}, {{key, 1}}), "a 1.5 2.5");
    EXPECT_TRUE(contains(lab.recorder().warnings.at(0), key));
  }
  EXPECT_THROW(private_rows(file, {{"a"}, {.skip = 1}}), BadInput);
  EXPECT_TRUE(
      contains(tables::RowStream(file, {{"a"}, {.comment = '#'}}).warnings().at(0), "no effect"));
}

TEST_F(ArrowFiles, DamageIsAnErrorInWhichAGuardedFileIsNotQuoted) {
  Random random(3);
  for (const std::string& name : three_formats) {
    const std::string whole = host::read_file(fixture(name));
    const std::string cut = folder.write("cut", whole.substr(0, whole.size() - 100));
    EXPECT_TRUE(is_error(shown(cut, {"last"}), {"cut: ", "damaged"}));
    EXPECT_TRUE(error_of<BadInput>([&] { private_rows(cut, {{"last"}}); }).ends_with("too large"));
    for (int trial = 0; trial < 100; ++trial) {  // a table or BadInput, and never a crash
      std::string bytes = whole;
      bytes[8 + random.below(bytes.size() - 8)] = static_cast<char>(random.bits());
      shown(folder.write("changed", bytes), {"word", "code", "list.1", "fixed.1", "price", "flag"});
    }
  }
  std::string own = tables::parquet_file({stored_as("u", {"intact"})}, "");
  own[own.find("intact")] = 'X';
  EXPECT_TRUE(is_error(shown(folder.write("own", own)), {"damaged"}));
}

}  // namespace
}  // namespace leaklab::test
