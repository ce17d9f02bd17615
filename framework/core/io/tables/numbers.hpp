// Reads numbers as people and spreadsheets write them, whatever the locale.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace leaklab::tables {

// A finite number as a program writes it: -12, 1.5, 3e-4. This is the hot path of loading, where
// returning an optional would double the cost.
double plain_number_or_nan(std::string_view text, char decimal);

inline std::optional<double> parse_plain_number(std::string_view text, char decimal) {
  const double value = plain_number_or_nan(text, decimal);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

// Also takes thousands marks (1,234.5  1.234,5  1 234,5  1'234.5  1,23,456), a currency sign, a
// percentage (12% is 0.12), accountants' brackets and full-width digits. The result is infinite for
// "inf" and for a number beyond the range of a double.
std::optional<double> parse_number(std::string_view text, char decimal);

// A number that `parse_number` takes, as a program would write it, with all of its digits.
std::string plain_spelling(std::string_view text, char decimal);

// The currency sign in a text, or nothing.
std::string_view currency_of(std::string_view text);

// Whether a cell is missing in a column of any type: empty, ?, NA, NaN, NULL and the like.
bool is_missing(std::string_view text);

// Whether it is missing among numbers or dates, though it could be a category: -, None, #DIV/0!,
// ***
bool is_missing_number(std::string_view text);

// A quick test that holds for most texts, and for no number, date or missing one.
bool is_plain_word(std::string_view text);

}  // namespace leaklab::tables
