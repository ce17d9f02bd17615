#include "data/arrow_types.hpp"

#include <fmt/format.h>
#include <leaklab/evidence.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "text/text.hpp"

namespace leaklab::host {
namespace {

using Form = ArrowType::Form;

struct KnownFormat {
  std::string_view start;  // a timestamp, which counts in UTC, goes on to name a zone
  ArrowType is;
};

// The widest of each type comes first.
constexpr auto known_formats = [] {
  using enum Data::Type;
  using enum Form;
  constexpr std::int64_t seconds = 86'400;
  constexpr Data::Type moment = Data::Type::time;
  return std::to_array<KnownFormat>({{"g", {float64, number, 8}},
                                     {"f", {float32, number, 4}},
                                     {"e", {float16, number, 2}},
                                     {"l", {int64, number, 8}},
                                     {"i", {int64, number, 4}},
                                     {"s", {int64, number, 2}},
                                     {"c", {int64, number, 1}},
                                     {"L", {uint64, number, 8}},
                                     {"I", {uint64, number, 4}},
                                     {"S", {uint64, number, 2}},
                                     {"C", {uint64, number, 1}},
                                     {"U", {text, letters, 8}},
                                     {"u", {text, letters, 4}},
                                     {"Z", {text, letters, 8}},
                                     {"z", {text, letters, 4}},
                                     {"vu", {text, view, 16}},
                                     {"vz", {text, view, 16}},
                                     {"b", {text, boolean}},
                                     {"n", {text, none}},
                                     {"tdD", {moment, number, 4}},
                                     {"tss:", {moment, number, 8, seconds}},
                                     {"tsm:", {moment, number, 8, seconds * 1'000}},
                                     {"tdm", {moment, number, 8, seconds * 1'000}},
                                     {"tsu:", {moment, number, 8, seconds * 1'000'000}},
                                     {"tsn:", {moment, number, 8, seconds * 1'000'000'000}},
                                     {"tts", {text, Form::clock, 4, 1, 0}},
                                     {"ttm", {text, Form::clock, 4, 1, 3}},
                                     {"ttu", {text, Form::clock, 8, 1, 6}},
                                     {"ttn", {text, Form::clock, 8, 1, 9}},
                                     {"tDs", {text, duration, 8, 1, 0}},
                                     {"tDm", {text, duration, 8, 1, 3}},
                                     {"tDu", {text, duration, 8, 1, 6}},
                                     {"tDn", {text, duration, 8, 1, 9}}});
}();

// From "PRECISION,SCALE" or "PRECISION,SCALE,BITS".
ArrowType decimal_type(std::string_view rest) {
  constexpr int most_places = 400;  // beyond the range of a double
  std::array<int, 3> sizes{0, 0, 128};
  for (int& size : sizes) {
    const std::string_view word = rest.substr(0, rest.find(','));
    if (!rest.empty() && !parses(word, size)) return {};
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  const auto [precision, scale, bits] = sizes;
  const bool sized = bits == 32 || bits == 64 || bits == 128 || bits == 256;
  if (!sized || precision < 1 || scale < -most_places || scale > most_places) return {};
  return {Data::Type::text,
          Form::decimal,
          static_cast<std::size_t>(bits / 8),
          1,
          scale,
          static_cast<std::size_t>(precision)};
}

using Limbs = std::array<std::uint32_t, 8>;  // of an integer in two's complement

void negate(std::span<std::uint32_t> limbs) {
  bool carry = true;
  for (std::uint32_t& limb : limbs) {
    limb = ~limb + (carry ? 1 : 0);
    carry = carry && limb == 0;
  }
}

bool is_negative(std::span<const std::uint32_t> limbs) { return (limbs.back() >> 31) != 0; }

std::string digits_of(std::span<std::uint32_t> limbs) {
  std::string digits;
  while (true) {
    while (!limbs.empty() && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
    if (limbs.empty()) return {digits.rbegin(), digits.rend()};
    std::uint64_t rest = 0;
    for (auto limb = limbs.rbegin(); limb != limbs.rend(); ++limb) {
      rest = (rest << 32) | *limb;
      *limb = static_cast<std::uint32_t>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
  }
}

bool put_digits(std::string_view digits, std::span<std::uint32_t> limbs) {
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return false;
    auto carry = static_cast<std::uint64_t>(digit - '0');
    for (std::uint32_t& limb : limbs) {
      carry += std::uint64_t{limb} * 10;
      limb = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) return false;
  }
  return true;
}

// The whole seconds of HH:MM:SS, or nothing.
std::string seconds_of_clock(std::string_view clock) {
  unsigned hour = 0;
  unsigned minute = 0;
  unsigned second = 0;
  const bool read = clock.size() == 8 && clock[2] == ':' && clock[5] == ':' &&
                    parses(clock.substr(0, 2), hour) && parses(clock.substr(3, 2), minute) &&
                    parses(clock.substr(6), second) && hour < 24 && minute < 60 && second < 60;
  return read ? std::to_string((3600 * hour) + (60 * minute) + second) : "";
}

}  // namespace

ArrowType arrow_type(std::string_view format) {
  if (format.starts_with("d:")) return decimal_type(format.substr(2));
  if (std::uint16_t bytes = 0; format.starts_with("w:") && parses(format.substr(2), bytes)) {
    return bytes == 0 ? ArrowType() : ArrowType{Data::Type::text, Form::hex, bytes};
  }
  for (const KnownFormat& known : known_formats) {
    if (format.starts_with(known.start)) return known.is;
  }
  return {};
}

std::string_view plain_format(const Data::Column& column) {
  Data::Type type = column.has_wholes() ? column.type : Data::Type::float64;
  if (column.has_texts()) type = Data::Type::text;
  for (const KnownFormat& known : known_formats) {
    if (known.is.type == type && known.is.ticks_a_day == column.ticks_a_day) return known.start;
  }
  return {};
}

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10) & 0x1F);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  if (exponent == 0x1F) size = fraction == 0 ? HUGE_VAL : unknown;
  return (bits >> 15) != 0 ? -size : size;
}

std::string hex_text(const ArrowType& type, const char* item) {
  std::string text;
  for (const char byte : std::span(item, type.bytes)) {
    fmt::format_to(std::back_inserter(text), "{:02x}", static_cast<unsigned char>(byte));
  }
  return text;
}

bool put_hex(const ArrowType& type, std::string_view text, char* item) {
  if (text.size() != 2 * type.bytes) return false;
  for (std::size_t i = 0; i < type.bytes; ++i) {
    unsigned byte = 0;
    std::from_chars(text.data() + (2 * i), text.data() + (2 * i) + 2, byte, 16);
    item[i] = static_cast<char>(byte);
  }
  return hex_text(type, item) == text;
}

std::string scaled_text(const ArrowType& type, const char* item) {
  Limbs all{};
  std::memcpy(all.data(), item, type.bytes);
  const std::span limbs(all.data(), type.bytes / 4);
  const bool negative = is_negative(limbs);
  if (negative) negate(limbs);
  std::string whole = digits_of(limbs);
  const auto places = static_cast<std::size_t>(std::max(type.scale, 0));
  if (type.scale < 0 && !whole.empty()) whole.append(static_cast<std::size_t>(-type.scale), '0');
  if (whole.size() <= places) whole.insert(0, places + 1 - whole.size(), '0');
  std::string fraction = whole.substr(whole.size() - places);
  whole.resize(whole.size() - places);
  if (type.form != Form::decimal) fraction.erase(fraction.find_last_not_of('0') + 1);
  if (std::uint64_t second = 0; type.form == Form::clock && parses(whole, second)) {
    whole = fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
  }
  return (negative ? "-" : "") + whole + (fraction.empty() ? "" : ".") + fraction;
}

bool put_scaled(const ArrowType& type, std::string_view text, char* item) {
  const bool negative = type.form != Form::clock && text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const std::size_t mark = std::min(text.find_first_of(".,"), text.size());
  std::string digits(text.substr(0, mark));
  if (type.form == Form::clock) digits = seconds_of_clock(digits);
  if (digits.empty()) return false;
  const auto length =
      static_cast<std::size_t>(std::max<std::ptrdiff_t>(std::ssize(digits) + type.scale, 0));
  digits += text.substr(std::min(mark + 1, text.size()));
  if (digits.find_first_not_of('0', length) != std::string::npos) return false;
  digits.resize(length, '0');
  digits.erase(0, digits.find_first_not_of('0'));
  Limbs all{};
  const std::span limbs(all.data(), type.bytes / 4);
  if (digits.size() > type.precision || !put_digits(digits, limbs)) return false;
  if (negative) negate(limbs);
  std::memcpy(item, all.data(), type.bytes);
  return digits.empty() || is_negative(limbs) == negative;
}

}  // namespace leaklab::host
