#include "tables/stream_rows.hpp"

#include <cmath>

#include "reading.hpp"

namespace leaklab::test {
namespace {

using Rows = std::vector<std::string>;
using tables::Key;

class Stream : public testing::Test {
 protected:
  // Each row as "text=number", from the first and the last of the columns. A cell gives no text, so
  // it is recognised among these, or else named by its key's hash.
  Rows stream(const std::string& bytes, const tables::StreamOptions& options = {{"a", "b"}}) {
    const Rows known{"", "x", "y", "z", "ü", "1,5", "close\"", "x\n1,1\ny", "x\ny"};
    tables::RowStream rows(folder.write("t.csv", bytes), options);
    const tables::Keys keys(known, rows.format());
    Rows seen;
    while (rows.next()) {
      std::ostringstream row;
      const auto index = keys.find(rows[0]);
      row << (index ? known[*index] : std::to_string(Key::Hash()(rows[0].key()))) << '=';
      if (const auto number = rows[options.columns.size() - 1].number()) row << *number;
      seen.push_back(row.str());
    }
    return seen;
  }

  Rows every_row(const std::string& bytes, const tables::Format& format = {}) {
    return stream(bytes, {.columns = {"a", "b"}, .format = format, .every_row = true});
  }

  std::size_t count(const std::string& bytes, const tables::Format& format = {}) {
    tables::RowStream rows(folder.write("t.csv", bytes), {{}, format});
    std::size_t count = 0;
    while (rows.next()) ++count;
    return count;
  }

  std::string error(const std::string& bytes, const tables::StreamOptions& options) {
    return error_of<BadInput>([&] { stream(bytes, options); });
  }

  Workspace folder;
};

TEST_F(Stream, TakesItsFormatFromTheHeader) {
  for (const std::string& file :
       Rows{"a,b\nü,1.5\n", "\nB;x;A\r\n1,5;;ü", "a\tb\n\xFC\t\"1.5\"\n\n",
            "sep=|\na|b\n u\u0308 |1.5|\n", utf16(u"\uFEFFa,b\nü,1.5\n")}) {
    EXPECT_EQ(stream(file), Rows{"ü=1.5"}) << file;
  }
  EXPECT_EQ(stream("a\n1,5\n", {{"a"}}), Rows{"1,5=1.5"});
  EXPECT_EQ(stream("Title\na,b\nx,1\n", {{"a", "b"}, {.skip = 1}}), Rows{"x=1"});
  EXPECT_EQ(stream("\uFEFF\"x\",1\ny,2,3\nz\n", {{"1", "2"}, {.header = false}}),
            (Rows{"x=1", "y=2"}));
  EXPECT_EQ(stream("a,b\n"), Rows{});
  EXPECT_EQ(stream("", {{"1"}, {.header = false}}), Rows{});
}

TEST_F(Stream, ReadsEachCellByFixedRules) {
  EXPECT_EQ(
      stream("a,b\n?,inf\nNA,nan\nx,1e999\nx,1e308\nx,\"1,234\"\nx,1970-01-03\nx,01/02/1970\n"),
      (Rows{"=", "=", "x=", "x=1e+308", "x=1234", "x=2", "x="}));
  EXPECT_EQ(stream("a;b\nx;1.234\nx;1,234\nx;1.234,5\n"), (Rows{"x=1.234", "x=1.234", "x=1234.5"}));
  EXPECT_EQ(stream("a;b\nx;1.234\nx;1.5\n", {{"a", "b"}, {.decimal = ','}}),
            (Rows{"x=1234", "x="}));
}

TEST_F(Stream, LeavesOutRowsThatItCannotRead) {
  EXPECT_EQ(stream("a,b\nx,1\n\"open,2\ny,3\nshort\nlong,4,5\nclose\",6\n"),
            (Rows{"x=1", "y=3", "close\"=6"}));
  const std::string huge(tables::max_row_bytes, '7');
  EXPECT_EQ(stream("a,b\nx,1\n\"" + huge + ",2\r\ny,3\nz," + huge), (Rows{"x=1", "y=3"}));
}

TEST_F(Stream, ReadsLineBreaksInCellsOnlyWhenAsked) {
  EXPECT_EQ(stream("a,b\n\"x\n1,1\ny\",2\nz,3\n", {{"a", "b"}, {}, true}),
            (Rows{"x\n1,1\ny=2", "z=3"}));
}

TEST_F(Stream, ErrorsComeFromTheHeaderAndTheOptionsAlone) {
  EXPECT_TRUE(contains(error("Title\n", {{"a"}}), "‹skip = N›"));
  EXPECT_EQ(error("Title\n", {{"a"}}), error("Title\na,b\n1,2\n", {{"a"}}));
  EXPECT_TRUE(contains(error("a\n1\n", {{"a"}, {.last_line = 5}}), "last_line"));
  EXPECT_TRUE(contains(error("a\n1\n", {{"a"}, {.header = false}}), "named 1, 2"));
}

TEST_F(Stream, AMissingHeaderGivesOneMessageWhateverStandsInItsPlace) {
  for (const std::string& file : Rows{"Ann,41\n", "\n\nBob;7;flu\n", "\"open,3\n", "a,a\n",
                                      std::string(200'000, ',') + "x"}) {
    EXPECT_EQ(error(file, {{"a"}}), error("", {{"a"}})) << file;
  }
}

TEST_F(Stream, SkipCannotMakeARowTheHeader) {
  const std::string file = "name,illness\nAnn,flu\nBob,gout\n";
  for (const std::size_t skip : {1, 2, 3, 4}) {
    EXPECT_EQ(error(file, {{"flu"}, {.skip = skip}}), error("", {{"flu"}, {.skip = 1}}));
    EXPECT_EQ(count(file, {.skip = skip}), skip == 1 ? 1U : 0U);
  }
}

TEST_F(Stream, NorARowWithAGapOrUnderAnotherDelimiter) {
  const std::string file = "name,illness\nAnn,\nBob,gout\n";
  const auto refused = [&](const tables::StreamOptions& options) {
    return error(file, options) == error("", options);
  };
  EXPECT_TRUE(refused({{"Ann"}, {.skip = 1}}));
  EXPECT_TRUE(refused({{"Bob,gout"}, {.skip = 2}}));
  EXPECT_TRUE(refused({{"Bob,gout"}, {.delimiter = '\t', .skip = 2}}));
}

TEST_F(Stream, SkipPassesASentenceOrAHeaderThatTheUserVouchesFor) {
  EXPECT_EQ(stream("Patients, 2024\na,b\nx,1\n", {{"a", "b"}, {.skip = 1}}), Rows{"x=1"});
  EXPECT_EQ(stream("Q1,Q2\na,b\nx,1\n", {{"a", "b"}, {.header = true, .skip = 1}}), Rows{"x=1"});
  EXPECT_TRUE(contains(error("Q1,Q2\na,b\nx,1\n", {{"a", "b"}, {.skip = 1}}), "‹header = true›"));
}

TEST_F(Stream, ABareCountTakesItsWidthOnlyFromAHeaderThatTheUserVouchesFor) {
  const std::string file = "a;b\n1;2\n3;4;5\nSource: a survey\n";
  EXPECT_EQ(count(file), 3U);
  EXPECT_EQ(count(file, {.header = true}), 1U);
  EXPECT_EQ(count(file, {.header = true, .skip = 9}), 0U);
}

TEST_F(Stream, ABareCountTakesNothingFromTheFirstLine) {
  for (const std::string first : {"a,b", "a;b;c", "a,b,c,d", "\"open", "a"}) {
    EXPECT_EQ(count(first + "\n1,2\n,\n\n3,4\n\"5\n6\",7\n"), 3U) << first;
  }
  EXPECT_EQ(count(""), 0U);
}

TEST_F(Stream, AnOpenQuoteDoesNotSwallowALongFile) {
  const std::string filler = "y," + std::string(tables::mebibyte, ' ') + "2\n";
  std::string file = "a,b\n\"open,1\n";
  for (int i = 0; i < 17; ++i) file += filler;
  EXPECT_EQ(stream(file, {{"a", "b"}, {}, true}), Rows(17, "y=2"));
}

TEST_F(Stream, AReleaseKeepsEveryRow) {
  EXPECT_EQ(every_row("a,b\nx,1\n,\n\nz\nlong,4,5\n\"open,2\ny,3\nclose\",6\n"),
            (Rows{"x=1", "=", "z=", "=", "=", "y=3", "close\"=6"}));
  EXPECT_EQ(every_row("a,b\n\"x\ny\",1\nz,2\n"), (Rows{"x\ny=1", "z=2"}));
  EXPECT_EQ(every_row("a,b\nx,\"1\n\"\nz,2\n").size(), 2U);
  EXPECT_EQ(every_row("a,b\n\"open,1\nclose\",2\n"), (Rows{"=", "close\"=2"}));
  EXPECT_EQ(every_row("a,b\ncm,kg\nx,1\nTotal,1\n", {.first_line = 3, .last_line = 3}),
            Rows{"x=1"});
}

TEST_F(Stream, AReleaseFindsItsHeaderBelowTitles) {
  for (const std::string& file :
       Rows{"Report on a and b\n\na;b\nx;1\n", "# by me, today\nTitle,,\n# a,b\nx,1\n",
            "\"a\" \"b\"\n\"1\" \"x\" 1\n"}) {
    EXPECT_EQ(every_row(file), Rows{"x=1"}) << file;
  }
  EXPECT_THROW(every_row("x,1\na,b\ny,2\n"), BadInput);
}

TEST_F(Stream, KeysAreEqualByTheirExactValue) {
  const std::vector<Rows> classes{
      {"7", "7.0", "07", "+7", "0.7e1", "$7", "700%", "\uFF17"},
      {"1", "TRUE", "true"},
      {"0", "-0", "0e5", "False"},
      {"0.1", ".10", "1.000000000000000056e-01", "0,1"},
      {"0.10000000000000001"},
      {"1700000000.1234567"},
      {"1700000000.123456717"},
      {"1e400", "10e399"},
      {"1e401"},
      {"inf"},
      {"2024-01-31T10:00:00.000000001", "2024-01-31 11:00:00.0000000010+01:00"},
      {"2024-01-31T10:00:00.000000002"},
      {"2024-01-31T10:00", "30 Jan 2024 11:00:00.0 PM -11:00"},
      {"0.10000000000000002"},
      {"0.100000000000000000001"},
      {"1e-999"},
      {"-7", "(7)"},
      {"1000000000000000000", "1e18"},
      {"1000000000000000001", "1,000,000,000,000,000,001", "1000000000000000001.0"},
      {"1970-01-08", "8 Jan 1970"},
      {"", "?", "NA"},
      {"é", " e\u0301"},
      {"É"}};
  const tables::Format format;
  for (const Rows& left : classes) {
    for (const Rows& right : classes) {
      for (const std::string& cell : left) {
        for (const std::string& typed : right) {
          const tables::Cell read(cell, format);
          EXPECT_EQ(read.key() == Key::typed(typed, format), left == right) << cell << ' ' << typed;
          EXPECT_EQ(tables::Keys({typed}, format).find(read).has_value(), left == right);
        }
      }
    }
  }
}

TEST_F(Stream, OrderIsExactBeyondADouble) {
  const Rows numbers{"-1000000000000000001",
                     "-1e18",
                     "0",
                     "1e-999",
                     "0.1",
                     "0.10000000000000001",
                     "999999999999999999",
                     "1e18",
                     "1000000000000000001"};
  const Rows times{"1969-12-30",
                   "1969-12-31T23:59:59.25",
                   "1969-12-31T23:59:59.5",
                   "1970-01-01",
                   "2024-01-31T09:59:59.99999999999999999",
                   "2024-01-31T10:00",
                   "2024-01-31T10:00:00.000000001",
                   "2024-01-31T10:00:00.00000001"};
  const tables::Format format;
  const auto order = [&](const std::string& cell, const std::string& typed) {
    return tables::Cell(cell, format).compare(Key::typed(typed, format));
  };
  for (const Rows& rising : {numbers, times}) {
    for (std::size_t i = 0; i < rising.size(); ++i) {
      for (std::size_t j = 0; j < rising.size(); ++j) {
        EXPECT_TRUE(order(rising[i], rising[j]) == (i <=> j)) << rising[i] << ' ' << rising[j];
      }
    }
  }
  // A release writes dates as days since 1970, of which 2000-01-01 is number 10,957.
  EXPECT_TRUE(order("2000-01-01", "10956") == std::partial_ordering::greater);
  EXPECT_TRUE(order("10957", "2000-01-01") == std::partial_ordering::equivalent);
}

TEST_F(Stream, ATimeInAnArrayEqualsItsTextToTheLastTick) {
  const std::vector<std::tuple<std::string, std::int64_t, std::string>> moments{
      {"ns", 1'706'695'200'000'000'007, "2024-01-31T10:00:00.000000007"},
      {"ns", -2, "1969-12-31T23:59:59.999999998"},
      {"us", 1'706'695'200'000'010, "2024-01-31T10:00:00.00001"},
      {"s", -1, "1969-12-31T23:59:59"},
      {"h", 474'082, "2024-01-31T10:00"},
      {"D", 19'753, "31 Jan 2024"}};
  for (const auto& [unit, ticks, text] : moments) {
    const std::string header =
        "{'descr': '<M8[" + unit + "]', 'fortran_order': False, 'shape': (3,)}\n";
    std::string bytes = std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size());
    bytes += '\0' + header;
    for (const std::int64_t tick : {ticks - 1, ticks, ticks + 1}) {
      for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(tick >> shift);
    }
    tables::RowStream rows(folder.write("t.npy", bytes), {{"1"}});
    const tables::Keys keys({text, "19753"}, {});
    for (const int step : {-1, 0, 1}) {
      ASSERT_TRUE(rows.next());
      EXPECT_TRUE(rows[0].compare(Key::typed(text, {})) == (step <=> 0)) << text;
      EXPECT_EQ(keys.find(rows[0]), step == 0 ? std::optional<std::size_t>(0) : std::nullopt);
    }
  }
}

TEST_F(Stream, EqualCellsFareAlikeUnderADecimalComma) {
  const tables::Format format{.decimal = ','};
  const tables::Keys keys({"1.234", "1234", "1.5"}, format);
  EXPECT_EQ(keys.find({"1,234", format}), 0U);
  EXPECT_EQ(keys.find({"1.234", format}), 1U);
  EXPECT_EQ(keys.find({"1234", format}), 1U);
  EXPECT_EQ(keys.find({"1.5", format}), 2U);
}

TEST_F(Stream, ABareCountTakesEveryQuotedCellUnderEveryDelimiter) {
  for (const std::string delimiter : {",", ";", "|", "\t"}) {
    for (const char* cell : {R"("a;"" b")", R"("x|")", R"("Smith, ")", R"(";")", "\"a\t\""}) {
      EXPECT_EQ(count("h\nF" + delimiter + cell + "\n" + cell + delimiter + "F\n" + cell), 3U)
          << delimiter << cell;
    }
    EXPECT_EQ(count("h\nF" + delimiter + "\"a;b,c|d\n"), 0U) << delimiter;
  }
}

TEST_F(Stream, AQuotedGapInASingleColumnIsARow) {
  const std::string file = "a\nx\n\nNA\n\"\"\ny\n";
  EXPECT_EQ(stream(file, {{"a"}}), (Rows{"x=", "=", "=", "y="}));
  EXPECT_EQ(count(file), 4U);
}

// The property that a privacy guarantee rests on: a line adds its own row or none, and that is all.
TEST_F(Stream, OneLineOfAnyBytesChangesNoOtherRow) {
  const Rows pieces = {"\"",         "\"\"",     ",",      ";",        "\t",
                       "x",          "1",        " ",      "\xFF\xFE", "\x1F\x8B",
                       "\x81",       "\xE2\x82", "\uFEFF", "sep=;",    std::string(1, '\0'),
                       "PK\x03\x04", "\x93NUMPY"};
  const Rows lines = {"\"p,q\",1\n", "\"open,2\n", "r\",3\r", "\xFC,4\r\n"};
  const std::vector<tables::StreamOptions> settings = {{{"a", "b"}},
                                                       {{"1", "2"}, {.header = false}},
                                                       {{"a", "b"}, {.encoding = "CP932"}},
                                                       {{"a", "b"}, {.encoding = "UTF-8"}}};
  Random random(3);
  for (std::size_t trial = 0; trial < 1000; ++trial) {
    const auto& options = settings[trial % settings.size()];
    const std::string header = options.format.header == false ? "" : "a,b\n";
    std::string line;
    for (auto count = random.below(7); count > 0; --count)
      line += pieces[random.below(pieces.size())];
    std::array<std::string, 2> around;
    const auto place = random.below(lines.size() + 1);
    for (std::size_t i = 0; i < lines.size(); ++i) around[i < place ? 0 : 1] += lines[i];

    Rows expected = stream(header + around[0], options);
    const Rows own = stream(header + line, options);
    const Rows after = stream(header + around[1], options);
    ASSERT_LE(own.size(), 1U);
    expected.insert(expected.end(), own.begin(), own.end());
    expected.insert(expected.end(), after.begin(), after.end());
    ASSERT_EQ(stream(header + around[0] + line + "\n" + around[1], options), expected) << line;
  }
}

// Random tables, written in random ways, come back as they were; damaged ones never crash.

struct Written {
  std::string bytes;
  std::vector<double> numbers;
  std::vector<std::string> words;
};

class RandomTable : public Reading {
 protected:
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random.below(choices.size())];
  }

  std::string cell(const std::string& text, char delimiter) {
    const bool needs_quotes = text.find_first_of(std::string("\"\n") + delimiter) != text.npos;
    const std::string padding = pick<std::string>({"", "", " "});
    if (!needs_quotes && random.below(4) != 0) return padding + text + padding;
    std::string quoted = "\"";
    for (const char letter : text) quoted += letter == '"' ? "\"\"" : std::string(1, letter);
    return padding + quoted + '"' + padding;
  }

  Written write(std::size_t rows) {
    const char delimiter = pick<char>({',', ';', '\t', '|'});
    const char decimal = pick<char>({'.', ','});
    const std::string end = pick<std::string>({"\n", "\r\n", "\r"});
    Written table;
    table.bytes = pick<std::string>({"", "\uFEFF", "A title" + end + end});
    table.bytes += cell("word", delimiter) + delimiter + cell("number", delimiter) + end;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t whole = random.below(100000);
      table.numbers.push_back(static_cast<double>(whole) + 0.25);
      table.words.push_back(
          pick<std::string>({"a b", "é", "x,y", "x;y", "p\nq", "say \"hi\"", "|"}));
      table.bytes += cell(table.words.back(), delimiter) + delimiter +
                     cell(std::to_string(whole) + decimal + "25", delimiter) + end;
      if (random.below(20) == 0) table.bytes += end;
    }
    return table;
  }

  Random random{11};
};

// The long ones cross many ends of the reader's window.
TEST_F(RandomTable, ComesBackAsItWasWritten) {
  for (int trial = 0; trial < 400; ++trial) {
    const Written table = write(trial % 80 == 0 ? 50000 : 3 + random.below(30));
    SCOPED_TRACE(table.bytes.substr(0, 1000));
    const Frame loaded = load(table.bytes);
    ASSERT_EQ(loaded.view().names(), std::vector<std::string>({"word", "number"}));
    ASSERT_EQ(values_of(loaded[1]), table.numbers);
    for (std::size_t row = 0; row < loaded.rows(); ++row) {
      ASSERT_EQ(loaded[0].level(loaded[0].code(row)), table.words[row]);
    }
  }
}

TEST_F(RandomTable, StreamsAsItLoads) {
  for (int trial = 0; trial < 100; ++trial) {
    const Written table = write(trial % 50 == 0 ? 50000 : random.below(30));
    const tables::Format format{.skip = table.bytes.starts_with("A title") ? 1 : 0};
    tables::RowStream rows(folder.write("t.csv", table.bytes), {{"word", "number"}, format, true});
    for (std::size_t row = 0; row < table.words.size(); ++row) {
      ASSERT_TRUE(rows.next());
      ASSERT_EQ(rows[0].key(), Key::typed(table.words[row], {}));
      ASSERT_EQ(rows[1].number(), table.numbers[row]);
    }
    ASSERT_FALSE(rows.next());
  }
}

TEST_F(RandomTable, DamageGivesASoundFrameOrAnErrorThatNamesTheFile) {
  for (int trial = 0; trial < 1500; ++trial) {
    std::string bytes = write(1 + random.below(8)).bytes;
    for (int i = 0; i < 3; ++i) {
      bytes[random.below(bytes.size())] = pick<char>({'"', ',', '\n', '\0', '\xFF', 'e', '-', '#'});
    }
    try {
      for (const ColumnView column : load(bytes)) {
        for (const double value : column.values()) {
          ASSERT_TRUE(std::isfinite(value));
          ASSERT_TRUE(!column.categorical() || value < static_cast<double>(column.level_count()));
        }
      }
    } catch (const BadInput& error) {
      ASSERT_TRUE(contains(error.what(), "t.csv:")) << error.what();
    }
  }
}

}  // namespace
}  // namespace leaklab::test
