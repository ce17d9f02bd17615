// The first rows of a text file, and what they say about its delimiter, decimal mark and header.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tables/format.hpp"
#include "tables/records.hpp"

namespace leaklab::tables {

struct SampleRow {
  std::vector<std::string> cells;  // with NA for each of the user's `na`
  std::vector<std::string> written;
  std::size_t line = 0;
  std::size_t last_line = 0;
  bool starts_quoted = false;
  std::string_view text;  // valid until more of the input is read

  // It starts as a comment does.
  bool is_signed() const { return cells.front().find_first_of("#%") == 0; }
  bool is_prose() const { return is_signed() && (cells[0].size() == 1 || cells[0][1] == ' '); }
};

// No blank or flawed rows.
using SampleRows = std::vector<SampleRow>;

// Passes over `skip` lines and a "sep=;" line, which sets the delimiter unless that is set. Returns
// the number of lines passed.
std::size_t pass_preamble(TextInput& input, Format& format);

// Leaves the rows in the input.
SampleRows sample_rows(TextInput& input, char delimiter, std::size_t lines_read,
                       const Format& format);

// The count of rows, and their width, for the most frequent width above 1; of equals, the larger.
std::pair<std::size_t, std::size_t> usual_split(const SampleRows& rows);

char detect_delimiter(TextInput& input, std::size_t lines_read, const Format& format);

// The mark that some cell needs and none rules out.
std::optional<char> evident_decimal(const SampleRows& rows);

// The line that opens or closes a Markdown code block, or the end-of-file mark of DOS.
bool is_wrapping(const Record& record);

struct Start {
  std::size_t row = 0;  // in the sample
  bool is_header = true;
};

// `rows` is not empty.
Start find_start(const SampleRows& rows, const Format& format);

}  // namespace leaklab::tables
