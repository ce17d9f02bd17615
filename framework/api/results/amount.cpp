#include <leaklab/amount.hpp>

#include <leaklab/error.hpp>

#include <algorithm>
#include <cmath>

#include "text/text.hpp"

namespace leaklab {

using host::parses;

Amount::Amount(double number) : Amount(parse(host::exact_text(number))) {}

Amount Amount::parse(std::string_view text) {
  const auto refusal = [&] {
    return BadInput("must be a decimal number from 1e-300 to 1e300, not \"" + std::string(text) +
                    "\"");
  };
  double value = 0;
  const bool in_range = parses(text, value) && value >= 1e-300 && value <= 1e300;
  if (!in_range) throw refusal();
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));
  std::string_view exponent = text.substr(std::min(digits.size() + 1, text.size()));
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  std::int64_t power = 0;
  if (!exponent.empty() && !parses(exponent, power)) throw refusal();
  power += static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));

  Amount amount;
  for (const char digit : digits) {
    if (digit == '.') continue;
    const std::int64_t place = top_power - --power;
    if (digit == '0') continue;
    if (place < 0 || place >= places) throw refusal();
    amount.digits_[place] = digit - '0';
  }
  return amount;
}

Amount Amount::operator+(const Amount& other) const {
  Amount sum;
  for (int place = places - 1, carry = 0; place >= 0; --place) {
    const int total = digits_[place] + other.digits_[place] + carry;
    carry = total / 10;
    sum.digits_[place] = total % 10;
  }
  return sum;
}

Amount Amount::operator-(const Amount& other) const {
  Amount difference;
  for (int place = places - 1, borrowed = 0; place >= 0; --place) {
    const int total = digits_[place] - other.digits_[place] - borrowed;
    borrowed = total < 0 ? 1 : 0;
    difference.digits_[place] = total + (10 * borrowed);
  }
  return difference;
}

std::string Amount::text() const {
  std::string all;
  for (const std::uint8_t digit : digits_) all += static_cast<char>('0' + digit);
  const std::size_t first = all.find_first_not_of('0');
  if (first == std::string::npos) return "0";
  const int power = top_power - static_cast<int>(first);
  const bool plain = power >= -9 && power <= 15;
  const std::size_t units = plain ? top_power : first;
  const std::size_t start = std::min(first, units);
  const std::size_t last = all.find_last_not_of('0');
  std::string text = all.substr(start, units + 1 - start);
  if (last > units) text += "." + all.substr(units + 1, last - units);
  return plain ? text : text + "e" + std::to_string(power);
}

double Amount::rounded_down() const {
  double nearest = 0;
  parses(text(), nearest);
  return std::nextafter(nearest, 0.0);
}

}  // namespace leaklab
