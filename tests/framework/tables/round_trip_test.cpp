// Random tables, written in random ways, come back as they were; damaged ones never crash.
#include <cmath>

#include "reading.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::test {
namespace {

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
