// How a data file is written, and how large its parts may be.
#pragma once

#include <leaklab/value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tables/na.hpp"

namespace leaklab::tables {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr std::size_t max_columns = 100'000;
inline constexpr std::size_t max_cell_bytes = mebibyte;
inline constexpr std::size_t max_row_bytes = 16 * mebibyte;
inline constexpr std::size_t max_text_bytes = 64 * mebibyte;  // of a file read by `read_text`

// As a delimiter, any run of spaces and tabs.
inline constexpr char whitespace = '\x1E';

inline bool is_spacing(char delimiter) { return delimiter == ' ' || delimiter == whitespace; }

enum class DateOrder : std::uint8_t { day_first, month_first };

// Whatever is left unset is detected.
struct Format {
  std::optional<char> delimiter{};  // a space stands for any run of spaces
  std::optional<char> decimal{};
  std::optional<bool> header{};
  std::optional<std::string> encoding{};
  std::optional<std::size_t> skip{};
  std::optional<std::size_t> first_line{};
  std::optional<std::size_t> last_line{};
  std::optional<DateOrder> dates{};
  std::optional<std::string> dataset{};
  std::optional<std::string> sheet{};
  std::optional<char> comment{};  // starts a line that is no part of the table
  Na na{};
  std::optional<std::string> read_as{};  // the ending that stands for the file's own: "jsonl"
  bool of_sheet = false;  // no setting: the text has a line for each row, and no malformed one
};

// Whether a cell is one of the user's `na`, judged by itself. With no `decimal`, 1.234 has a
// decimal point unless the delimiter is a semicolon.
bool is_na(std::string_view cell, const Format& format);
bool is_na(const Data::Column& block, std::size_t row, const Format& format);

// Takes the format keys from a table and ignores the rest. A value may have its own type, or be
// text as it comes from a command line. Throws BadInput.
Format format_from(const Value& settings);

}  // namespace leaklab::tables
