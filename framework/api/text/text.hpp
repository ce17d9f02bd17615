// Numbers and users' text, written so that they stay what they are.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace leaklab::host {

// The number that the whole text spells, if it does.
std::optional<double> as_number(std::string_view text);

// The shortest text that reads back as the same number; "" for unknown.
std::string exact_text(double number);

// Four decimals, or four significant digits where those say more; "" for unknown.
std::string short_text(double number);

// To a millisecond; "" for unknown.
std::string seconds_text(double seconds);

// Quoted if need be. What a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_text(std::string_view text);

std::string json_text(std::string_view text);

// null for unknown; infinity, which JSON lacks, becomes the text "inf" or "-inf".
std::string json_number(double number);

// Without the control characters that a terminal would obey.
std::string terminal_text(std::string_view text);

}  // namespace leaklab::host
