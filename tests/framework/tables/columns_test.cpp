// How cells become numbers, dates and categories, and how large a table may be.
#include <cmath>
#include <cstdio>

#include "reading.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/text_input.hpp"

namespace leaklab::test {
namespace {

using tables::DateOrder;
using tables::parse_number;
using tables::parse_time;
using Columns = Reading;
using TableLimits = Reading;

// Enough different numbers that the column stops keeping their texts.
std::string many(const std::string& suffix = "", int count = 2000) {
  std::string lines;
  for (int i = 0; i < count; ++i) lines += std::to_string(3 * i) + suffix + "\n";
  return lines;
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const char* text : {"1234.5", "+1234.5", "1.2345E+03", "1,234.5", "1 234.5", "1'234.5",
                           "$1,234.50", "1234.5 €", "１２３４．５", "123450%"}) {
    EXPECT_EQ(parse_number(text, '.'), 1234.5) << text;
  }
  for (const char* text :
       {"-1234,5", "-1.234,5", "−1\u202F234,5", "(1.234,50)", "-1\240234,5 \200"}) {
    EXPECT_EQ(parse_number(text, ','), -1234.5) << text;
  }
  EXPECT_EQ(parse_number("12,34,567", '.'), 1234567);
  EXPECT_EQ(parse_number("1e-999", '.'), 0);
  EXPECT_EQ(parse_number("-1e999", '.'), -HUGE_VAL);
  for (const char* text : {"", ".", "-", "1,5", "0,123", "1,23", "1,2345", "1.2.3", "0x10", "1e",
                           "--1", "1 2", "12 kg", "nan", "%", "1-2", "2²", "10⁻³", "①"}) {
    EXPECT_EQ(parse_number(text, '.'), std::nullopt) << text;
  }
}

TEST(Numbers, EqualTheCLibrarysToTheLastBit) {
  Random random(7);
  for (int trial = 0; trial < 20000; ++trial) {
    const double value = random.normal() * std::pow(10.0, (trial % 25) - 10);
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), trial % 2 == 0 ? "%.*f" : "%.*g", trial % 19, value);
    ASSERT_EQ(parse_number(text.data(), '.'), std::strtod(text.data(), nullptr)) << text.data();
  }
}

// `date -u -d 2024-01-31 +%s` is 1706659200, which is 19753 days.
TEST(Dates, AreDaysSince1970) {
  for (const char* text :
       {"2024-01-31", "2024/1/31", "31.01.2024", "31/01/2024", "31-01-24", "31 Jan 2024",
        "31-JAN-24", "January 31, 2024", "2024-01-31T00:00:00Z"}) {
    EXPECT_EQ(parse_time(text, DateOrder::day_first), 19753) << text;
  }
  for (const char* text : {"2024-01-31 18:00", "1/31/2024 6:00:00 PM",
                           "2024-01-31T19:30:00.0+01:30", "2024-01-31 13:00 -0500"}) {
    EXPECT_EQ(parse_time(text, DateOrder::month_first), 19753.75) << text;
  }
  EXPECT_EQ(parse_time("2024-02", {}), 19754);
  EXPECT_EQ(parse_time("12:00 am", {}), 0);
  for (const char* text : {"2023-02-29", "2024-13-01", "1.2.10", "25:00", "May", "10-20",
                           "2024-01-31 x", "555-12-1234", "01/02/2024"}) {
    EXPECT_EQ(parse_time(text, {}), std::nullopt) << text;
  }
}

TEST_F(Columns, TypesAreDetectedAndCanBeSet) {
  const std::string file = "a,b\n10,1.0\n9,2.0\n";
  EXPECT_EQ(read(file), "a(i) 10 9 | b(i) 1 2");
  EXPECT_EQ(read(file, {{"types", types("A", "continuous")}}), "a 10 9 | b(i) 1 2");
  EXPECT_EQ(load(file, {{"types", types("a", "categorical")}})[0].levels(),
            std::vector<std::string>({"9", "10"}));
  EXPECT_TRUE(
      is_error(read("a\n1\n1.5\n", {{"types", types("a", "integer")}}), {"t.csv:3:", "whole"}));
  EXPECT_TRUE(is_error(read("a\nx\ny\n", {{"types", types("a", "continuous")}}),
                       {"t.csv:2:", "not a number"}));
  EXPECT_TRUE(is_error(read(file, {{"types", types("a", "time")}}), {"not a date"}));
  EXPECT_TRUE(is_error(read(file, {{"types", types("c", "time")}}), {"no column \"c\""}));
  EXPECT_TRUE(is_error(read(file, {{"types", types("a", "float")}}), {"continuous, integer"}));
}

TEST_F(Columns, CodesDoNotDependOnTheOrderOfRows) {
  EXPECT_EQ(values_of(load("a\nz\nb\nm\n")[0]), std::vector<double>({2, 0, 1}));
  EXPECT_EQ(values_of(load("a\nm\nz\nb\n")[0]), std::vector<double>({1, 2, 0}));
}

TEST_F(Columns, RowsThatMissAUsedColumnAreDroppedAndCounted) {
  const std::string file = "a,b,c\nx,1,\n?,2,\nNA,3,\n,4,\nrare,#DIV/0!,\nNone,5,\nx,nan,\n";
  const Settings::value_type used{"columns", names({"a", "b"})};
  EXPECT_EQ(read(file, {used}), "a(c) x None | b(i) 1 5");
  EXPECT_TRUE(lab.warned("dropped 5 of 7 rows with a missing value (3 in \"a\", 2 in \"b\")"));
  EXPECT_EQ(load(file, {used})[0].level_count(), 2U);
  EXPECT_EQ(read(file, {used, {"missing", "keep"}}), "a(c) x ? ? ? None | b(i) 1 2 3 4 5");
  EXPECT_TRUE(is_error(read(file), {"every row", "7 in \"c\""}));
}

TEST_F(Columns, NearlyAllNumbersIsNeverSilentlyCategorical) {
  EXPECT_TRUE(
      is_error(read("a\n1\n2\n3\nabout 4\n5\n"), {"t.csv:5:", "\"a\"", "about 4", "categorical"}));
  EXPECT_TRUE(is_error(read("a\n" + many() + "12 kg\n"), {"t.csv:2002:", "12 kg"}));
  EXPECT_TRUE(is_error(read("a\n1\nx\n" + many("", 9000)), {"t.csv:3:"}));
  EXPECT_EQ(read("a\n0\n1\n2+\n"), "a(c) 0 1 2+");
  EXPECT_TRUE(lab.warned("2 of its cells are numbers"));
}

TEST_F(Columns, InfinityNeverReachesAFrame) {
  for (const char* text : {"inf", "-Infinity", "1e999"}) {
    EXPECT_TRUE(is_error(read(std::string("a\n1\n") + text), {"t.csv:3:", "finite"}));
    EXPECT_TRUE(is_error(read("a\n" + many() + text), {"t.csv:2002:", "finite"}));
  }
}

TEST_F(Columns, AMarkThatMayBeEitherIsSettledByEvidenceOrRefused) {
  EXPECT_EQ(read("a,b\n1.234,x\n"), "a 1.234 | b(c) x");
  EXPECT_EQ(read("a;b\n1.234;1,5\n"), "a(i) 1234 | b 1.5");
  EXPECT_EQ(read("a;b\n1.234;1.5\n"), "a 1.234 | b 1.5");
  EXPECT_EQ(read("a,b\n\"1,234\",1.5\n"), "a(i) 1234 | b 1.5");
  EXPECT_EQ(read("a;b\n1.234;x\n1.234.567;x\n"), "a(i) 1234 1234567 | b(c) x x");
  for (const char* file : {"a;b\n1.234;x\n", "a;b\n1,234;x\n", "a,b\n\"1,234\",x\n"}) {
    EXPECT_TRUE(
        is_error(read(file), {"t.csv:2:", "‹decimal = \"point\"›", "‹decimal = \"comma\"›"}));
  }
  EXPECT_EQ(read("a;b\n1.234;x\n", {{"decimal", ","}}), "a(i) 1234 | b(c) x");
}

TEST_F(Columns, EvidenceCountsHoweverLateItComes) {
  const Frame table = load("a;b\n" + many(";x") + "1.234;x\n2,5;x\n");
  EXPECT_EQ(table[0][1999], 5997);
  EXPECT_EQ(table[0][2000], 1234);
  EXPECT_EQ(table[0][2001], 2.5);
  EXPECT_TRUE(is_error(read("a;b\n" + many(".5;x") + "2,5;x\n"), {"t.csv:2002:", "decimal point"}));
  EXPECT_TRUE(is_error(read("a\n$1\n€2\n"), {"t.csv:3:", "currency"}));
  EXPECT_TRUE(is_error(read("a\n" + many() + "$1\n-€2\n"), {"t.csv:2003:", "currency"}));
}

TEST_F(Columns, TheOrderOfDatesIsNeverGuessed) {
  EXPECT_EQ(read("d\n01/02/1970\n13/01/1970\n"), "d(i) 31 12");
  EXPECT_EQ(read("d\n01/02/1970\n01/13/1970\n"), "d(i) 1 12");
  EXPECT_TRUE(
      is_error(read("d\n01/02/1970\n"), {"t.csv:2:", "‹dates = \"dmy\"›", "‹dates = \"mdy\"›"}));
  EXPECT_EQ(read("d\n01/02/70\n", {{"dates", "mdy"}}), "d(i) 1");
  EXPECT_TRUE(lab.warned("no century"));
}

TEST_F(Columns, IdentifiersLookalikesAndLostDigitsGetAWarning) {
  std::string counted = "n\n";
  for (int i = 0; i < 30; ++i) counted += std::to_string(100 + ((7 * i) % 30)) + "\n";
  for (const std::string& file : {counted, "name\n" + many("x", 30), "user_id\n" + many("", 30)}) {
    load(file);
    EXPECT_TRUE(lab.warned("identifier")) << file;
  }
  load("income\n" + many("", 30));
  EXPECT_TRUE(quiet());
  load("sex\nMale\nmale\nFemale\n");
  EXPECT_TRUE(lab.warned("\"Male\" and \"male\""));
  load("zip\n01234\n98765\n");
  EXPECT_TRUE(lab.warned("loses digits"));
}

TEST_F(TableLimits, ColumnsUpToTheLimitAreReadAndOneMoreIsRefused) {
  std::string header = "c0";
  std::string row = "5";
  for (std::size_t i = 1; i < tables::max_columns; ++i) {
    header += ",c" + std::to_string(i);
    row += ",5";
  }
  EXPECT_EQ(load(header + "\n" + row).columns(), tables::max_columns);
  EXPECT_TRUE(is_error(read(header + ",x\n" + row + ",5"), {"t.csv:1:", "100000 columns"}));
}

TEST_F(TableLimits, ACellOrRowPastTheLimitIsRefused) {
  const std::string longest(tables::max_cell_bytes, 'x');
  EXPECT_EQ(load("a,b\n" + longest + ",1\n")[0].level(0), longest);
  EXPECT_TRUE(is_error(read("a,b\n" + longest + "x,1\n"), {"t.csv:2:", "\"a\"", "1 MiB"}));
  EXPECT_TRUE(is_error(read("a,b\n" + many(",1") + std::string(tables::max_row_bytes + 1, 'x')),
                       {"t.csv:2002:", "16 MiB"}));
}

TEST_F(TableLimits, ATableTooLargeForMemoryIsRefusedFromItsFirstMegabytes) {
  std::string file = "a,b\n";
  while (file.size() < 16 * tables::mebibyte) file += "100000000000001,200000000000002\n";
  const std::string path = folder.write("large.csv", file + "a ragged row\n");
  const std::string error = error_of<BadInput>(
      [&] { tables::read_table(path, {.memory_limit = 4 * tables::mebibyte}, lab.context()); });
  EXPECT_TRUE(contains(error, "of 2 columns need 8 MiB, over the limit of 4 MiB")) << error;
}

TEST_F(TableLimits, AnEndlessTextIsRefused) {
  const std::string path = folder.write("spec.toml", "ab");
  std::filesystem::resize_file(path, 2 * tables::max_text_bytes);
  EXPECT_TRUE(contains(error_of<BadInput>([&] { tables::read_text(path); }), "64 MiB"));
}

}  // namespace
}  // namespace leaklab::test
