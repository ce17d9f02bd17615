// A number with all of its digits, so that ids beyond 2^53 stay apart.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace leaklab::tables {

// ±0.digits × 10^exponent, with no zero at either end of the digits. Zero has none.
struct Decimal {
  bool negative = false;
  std::string digits;
  std::int64_t exponent = 0;

  // Takes -12, 1.50 or 3e-4; nothing if the exponent is absurd.
  static std::optional<Decimal> parse(std::string_view plain);

  // The same for a text whose nearest double is `value`. A fraction exactly as numpy.savetxt prints
  // that double, such as 1.000000000000000056e-01, stands for its shortest spelling.
  static std::optional<Decimal> meant_by(std::string_view plain, double value);

  // One for each value, which `parse` takes.
  std::string spelling() const;

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const;
};

}  // namespace leaklab::tables
