// Numbers and users' text, written so that they stay what they are.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace leaklab::host {

// Whether the whole text spells a number of this type.
template <class Number>
bool parses(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

// The finite number that the whole text spells, if it does.
std::optional<double> as_number(std::string_view text);

// The shortest text that reads back as the same number; "" for unknown.
std::string exact_text(double number);

// Four decimals, or four significant digits where those say more; "" for unknown.
std::string short_text(double number);

// To a millisecond; "" for unknown.
std::string seconds_text(double seconds);

// As in 2026-01-31T12:00:00Z.
std::string utc_now();

// As in "1 row" and "2 rows".
std::string counted(std::size_t count, std::string_view noun);

void replace_all(std::string& text, std::string_view from, std::string_view to);

// Quoted if need be. What a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_text(std::string_view text);

// Only quoted, for a text that is known to be no formula.
std::string csv_quoted(std::string_view text);

// Without the control characters that a terminal would obey.
std::string terminal_text(std::string_view text);

}  // namespace leaklab::host
