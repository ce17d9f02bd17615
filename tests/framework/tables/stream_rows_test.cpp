#include "tables/stream_rows.hpp"

#include <cmath>

#include "reading.hpp"
#include "tables/limits.hpp"

namespace leaklab::test {
namespace {

using Rows = std::vector<std::string>;

class Stream : public testing::Test {
 protected:
  // Each row as "text=number", from the first and the last of the columns.
  Rows stream(const std::string& bytes, const tables::StreamOptions& options = {{"a", "b"}}) {
    tables::RowStream rows(folder.write("t.csv", bytes), options);
    Rows seen;
    while (rows.next()) {
      std::ostringstream row;
      row << rows.text(0) << '=';
      if (const auto number = rows.number(options.columns.size() - 1)) row << *number;
      seen.push_back(row.str());
    }
    return seen;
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
  const auto error = [&](const std::string& bytes, const tables::StreamOptions& options) {
    return error_of<BadInput>([&] { stream(bytes, options); });
  };
  EXPECT_TRUE(contains(error("Title\n", {{"a"}}), "--skip"));
  EXPECT_EQ(error("Title\n", {{"a"}}), error("Title\na,b\n1,2\n", {{"a"}}));
  EXPECT_TRUE(contains(error("a\n1\n", {{"a"}, {.last_line = 5}}), "last_line"));
  EXPECT_TRUE(contains(error("a\n1\n", {{"a"}, {.header = false}}), "named 1, 2"));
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
      ASSERT_EQ(rows.text(0), table.words[row]);
      ASSERT_EQ(rows.number(1), table.numbers[row]);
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
