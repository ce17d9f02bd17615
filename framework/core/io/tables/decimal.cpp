#include "tables/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>

#include "tables/unicode.hpp"

namespace leaklab::tables {

std::optional<Decimal> Decimal::parse(std::string_view plain) {
  Decimal number;
  const std::size_t mark = std::min(plain.find('e'), plain.find('E'));
  if (mark != std::string_view::npos) {
    std::string_view power = plain.substr(mark + 1);
    if (power.starts_with('+')) power.remove_prefix(1);
    std::int32_t exponent = 0;
    const auto parsed = std::from_chars(power.data(), power.data() + power.size(), exponent);
    if (parsed.ec != std::errc()) return std::nullopt;
    number.exponent = exponent;
  }
  bool fraction = false;
  for (const char letter : plain.substr(0, mark)) {
    fraction = fraction || letter == '.';
    if (!is_digit(letter)) continue;
    if (letter != '0' || !number.digits.empty()) {
      number.digits += letter;
      if (!fraction) ++number.exponent;
    } else if (fraction) {
      --number.exponent;
    }
  }
  if (number.digits.empty()) return Decimal{};
  number.digits.erase(number.digits.find_last_not_of('0') + 1);
  number.negative = plain.starts_with('-');
  return number;
}

std::optional<Decimal> Decimal::meant_by(std::string_view plain, double value) {
  constexpr std::size_t shortest_saved = 24;
  const bool saved = plain.size() >= shortest_saved && value != std::floor(value) &&
                     plain == fmt::format("{:.18e}", value);
  return saved ? parse(fmt::format("{}", value)) : parse(plain);
}

std::string Decimal::spelling() const {
  return (negative ? "-." : ".") + digits + 'e' + std::to_string(exponent);
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  const auto sign = [](const Decimal& number) {
    if (number.digits.empty()) return 0;
    return number.negative ? -1 : 1;
  };
  if (sign(*this) != sign(other)) return sign(*this) <=> sign(other);
  const auto size = std::tie(exponent, digits) <=> std::tie(other.exponent, other.digits);
  return negative ? 0 <=> size : size;
}

}  // namespace leaklab::tables
