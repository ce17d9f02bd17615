// Reads bytes as a data file, and shows the table as text that a test can compare.
#pragma once

#include <gtest/gtest.h>

#include <sstream>
#include <string>

#include "support/lab.hpp"
#include "support/workspace.hpp"
#include "tables/read_table.hpp"

namespace leaklab::test {

// As in `age(i) 31 40 | sex(c) F M | height 1.5 1.75`.
inline std::string describe(FrameView table) {
  std::ostringstream text;
  text.precision(15);
  for (const ColumnView column : table) {
    text << (text.tellp() > 0 ? " | " : "") << column.name();
    text << (column.categorical() ? "(c)" : column.type() == ColumnType::integer ? "(i)" : "");
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (column.categorical()) {
        text << ' ' << column.level(column.code(row));
      } else {
        text << ' ' << column[row];
      }
    }
  }
  return text.str();
}

inline Value types(const std::string& column, const std::string& type) {
  return Value::table({{column, type}});
}

inline Value names(const std::vector<std::string>& columns) { return columns; }

class Reading : public testing::Test {
 protected:
  Frame load(const std::string& bytes, const Settings& settings = {}) {
    lab.recorder().warnings.clear();
    const auto options = tables::table_options_from(Value::table(settings));
    return tables::read_table(folder.write("t.csv", bytes), options, lab.context());
  }

  // The table, or the error.
  std::string read(const std::string& bytes, const Settings& settings = {}) {
    try {
      return describe(load(bytes, settings));
    } catch (const BadInput& error) {
      return std::string("error: ") + error.what();
    }
  }

  bool quiet() { return lab.recorder().warnings.empty(); }

  Workspace folder;
  Lab lab;
};

inline testing::AssertionResult is_error(const std::string& outcome,
                                         const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (!outcome.starts_with("error: ") || !contains(outcome, part)) {
      return testing::AssertionFailure() << "expected an error with <" << part << ">: " << outcome;
    }
  }
  return testing::AssertionSuccess();
}

// For text within the Basic Multilingual Plane.
inline std::string utf16(std::u16string_view text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

}  // namespace leaklab::test
