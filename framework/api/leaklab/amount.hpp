// An amount of epsilon, as an exact decimal: ten times 0.1 is 1, and 1 + 1e-300 is more.
#pragma once

#include <leaklab/abi.h>

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace leaklab {

class LEAKLAB_EXPORT Amount {
 public:
  Amount() = default;

  // The shortest decimal that reads as this number.
  Amount(double number);

  // Takes 0.1 or 1e-3, from 1e-300 to 1e300. Throws BadInput.
  static Amount parse(std::string_view text);

  Amount operator+(const Amount& other) const;
  Amount operator-(const Amount& other) const;  // which must not be larger
  auto operator<=>(const Amount&) const = default;

  // With all its digits; also a JSON number.
  std::string text() const;

  // Never above the amount.
  double rounded_down() const;

 private:
  static constexpr int top_power = 319;
  static constexpr int places = 720;

  std::array<std::uint8_t, places> digits_{};  // the first counts 10^top_power
};

}  // namespace leaklab
