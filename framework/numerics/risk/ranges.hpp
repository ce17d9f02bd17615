// Reads the ranges that stand for numbers in a generalised table.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace leaklab::risk {

using NumberReader = std::function<std::optional<double>(std::string_view)>;

std::optional<double> plain_number(std::string_view text);

// A number as it is; the middle of 20-29, 20 to 29, 20..29 or [20, 30); the one end of <20 or 65+.
std::optional<double> middle_of(std::string_view label, const NumberReader& number);

}  // namespace leaklab::risk
