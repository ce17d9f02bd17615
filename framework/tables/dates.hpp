// Reads dates and times as days since 1970-01-01 UTC, whatever the locale and time zone.
#pragma once

#include <optional>
#include <string_view>

#include "tables/format.hpp"

namespace leaklab::tables {

inline constexpr double seconds_a_day = 86400;

// Takes 2024-01-31, 2024/01/31, 2024-01, 31.01.2024, 31 Jan 2024, January 31, 2024 and, in the
// given order, 31/01/2024 or 1/31/24. A time (14:30, 2:30:15.5 PM) and an offset (Z, +01:00) may
// follow. With no order, a date that needs one is not read. A time alone is a fraction of a day.
// Two-digit years lie in 1930 to 2029, as in spreadsheets.
std::optional<double> parse_time(std::string_view text, std::optional<DateOrder> order);

// Whether a text that `parse_time` takes leaves out the century.
bool has_short_year(std::string_view text);

}  // namespace leaklab::tables
