// Reads dates and times as days since 1970-01-01 UTC, whatever the locale and time zone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tables/format.hpp"

namespace leaklab::tables {

inline constexpr double seconds_a_day = 86400;

// Takes 2024-01-31, 2024/01/31, 2024-01, 31.01.2024, 31 Jan 2024, January 31, 2024 and, in the
// given order, 31/01/2024 or 1/31/24. A time (14:30, 2:30:15.5 PM) and an offset (Z, +01:00) may
// follow. With no order, a date that needs one is not read. A time alone is a fraction of a day.
// Two-digit years lie in 1930 to 2029, as in spreadsheets.
std::optional<double> parse_time(std::string_view text, std::optional<DateOrder> order);

// The same time with all its digits; a double of days resolves only 0.3 microseconds. Each moment
// has one spelling, and the spellings sort as the moments do.
std::optional<std::string> exact_time(std::string_view text, std::optional<DateOrder> order);

// That spelling for a count of ticks since 1970. A tick is whole seconds or a power of ten of one.
std::string exact_time(std::int64_t ticks, std::int64_t ticks_a_day);

// As in 2024-01-31, and unless `date_only` 2024-01-31 14:30:00.5, with as many digits as it takes.
std::string iso_time(std::int64_t ticks, std::int64_t ticks_a_day, bool date_only);

// Whether a text that `parse_time` takes leaves out the century.
bool has_short_year(std::string_view text);

}  // namespace leaklab::tables
