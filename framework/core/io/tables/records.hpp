// Splits delimited text into records of cells (RFC 4180, with any line end and padded cells).
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tables/format.hpp"
#include "tables/text_input.hpp"

namespace leaklab::tables {

// The comma comes last, and loses a tie: it is the likeliest to be part of a cell.
inline constexpr std::string_view usual_delimiters = "\t;|,";

// Under it a line is one cell, commas and all.
inline constexpr char no_delimiter = '\x1F';

enum class Flaw : std::uint8_t { none, open_quote, too_long, too_wide };

// Cells have no quotes or padding, and are valid until the next record is read.
struct Record {
  std::vector<std::string_view> cells;
  std::string_view text;   // without the line end
  std::size_t breaks = 0;  // line ends inside quotes
  bool starts_quoted = false;
  bool is_ended = true;     // by a line end
  bool is_comment = false;  // then it has no cells
  Flaw flaw = Flaw::none;
  std::deque<std::string> unescaped;
  using Inside = std::pair<std::size_t, std::string_view>;
  std::vector<Inside> insides;  // of the quoted cells, by position

  bool blank() const;

  // The number of cells up to the last that is not empty.
  std::size_t filled_width() const;

  // A cell with its padding, as it stands between its delimiters or its quotes.
  std::string_view padded(std::size_t cell, char delimiter) const;
};

class Splitter {
 public:
  // With `multiline`, a quoted cell may hold line ends. A line whose first character, padding
  // aside, is the `comment` is not split.
  Splitter(char delimiter, bool multiline, std::optional<char> comment = std::nullopt)
      : delimiter_(delimiter == whitespace ? ' ' : delimiter),
        also_(delimiter == whitespace ? '\t' : delimiter),
        comment_(comment),
        multiline_(multiline) {}

  // Splits the first record of `text`, and returns its bytes, the line end included. Returns 0 if
  // that cannot be told without the text that follows; there is none if this is the `last`.
  std::size_t split(std::string_view text, bool last, Record& record) const;

  bool starts_comment(std::string_view text) const;

 private:
  const char* skip_padding(const char* next, const char* end) const;
  const char* closing_quote(const char* next, const char* end) const;
  const char* take_quoted(const char* open, const char* end, bool last, Record& record) const;
  const char* take_plain(const char* start, const char* end, Record& record) const;
  bool ends_cell(char letter) const {
    return letter == delimiter_ || letter == also_ || letter == '\n' || letter == '\r';
  }

  char delimiter_;
  char also_;  // a second delimiter, or the same
  std::optional<char> comment_;
  bool multiline_;
};

bool at_end(TextInput& input);

// Splits the next record and returns its bytes, but leaves it in the input. One that is too long
// has no cells and no text.
std::size_t peek_record(TextInput& input, const Splitter& splitter, Record& record);

// Passes over what `peek_record` gave. Of a record that is too long, only the first line goes.
void pass_record(TextInput& input, const Record& record, std::size_t bytes);

// Whether a line holds more than padding, quotes and the usual delimiters.
bool has_content(std::string_view line);

// Passes over lines whatever they hold.
void skip_lines(TextInput& input, std::size_t count);

// Throws the BadInput that explains the record's flaw.
[[noreturn]] void refuse_flaw(const Record& record, const std::string& label, std::size_t line);

}  // namespace leaklab::tables
