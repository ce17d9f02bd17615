#include "tables/cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>

#include "tables/array.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

constexpr char number_form = 'n';
constexpr char time_form = 'd';
constexpr char text_form = 't';

struct Quantity {
  enum class Spelled : std::uint8_t { number, time, boolean };
  double value = 0;  // may be infinite
  Spelled as = Spelled::number;
  char decimal = '.';
};

std::optional<Quantity> quantity_in(std::string_view tidied, const Format& format) {
  const char plain = format.decimal.value_or('.');
  if (const auto value = parse_plain_number(tidied, plain)) {
    return Quantity{*value, Quantity::Spelled::number, plain};
  }
  const char usual = format.decimal.value_or(format.delimiter == ';' ? ',' : '.');
  const char other = format.decimal.value_or(usual == '.' ? ',' : '.');
  for (const char decimal : {usual, other}) {
    const auto value = parse_number(tidied, decimal);
    if (value) return Quantity{*value, Quantity::Spelled::number, decimal};
  }
  if (tidied.size() == 4 || tidied.size() == 5) {
    const std::string word = ascii_lower(tidied);
    if (word == "true") return Quantity{1, Quantity::Spelled::boolean};
    if (word == "false") return Quantity{0, Quantity::Spelled::boolean};
  }
  const auto days = parse_time(tidied, format.dates);
  return days ? std::optional(Quantity{*days, Quantity::Spelled::time}) : std::nullopt;
}

// A number with all of its digits, so that ids beyond 2^53 stay apart: ±0.digits × 10^exponent,
// with no zero at either end of the digits. Zero has none.
struct Decimal {
  bool negative = false;
  std::string digits;
  std::int64_t exponent = 0;

  // One for each value, which `parse_decimal` takes.
  std::string spelling() const {
    return (negative ? "-." : ".") + digits + 'e' + std::to_string(exponent);
  }

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const {
    const auto sign = [](const Decimal& number) {
      if (number.digits.empty()) return 0;
      return number.negative ? -1 : 1;
    };
    if (sign(*this) != sign(other)) return sign(*this) <=> sign(other);
    const auto size = std::tie(exponent, digits) <=> std::tie(other.exponent, other.digits);
    return negative ? 0 <=> size : size;
  }
};

// Takes -12, 1.50 or 3e-4; nothing if the exponent is absurd.
std::optional<Decimal> parse_decimal(std::string_view plain) {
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

// A number beyond the range of a double has one too, but "inf" has none.
std::optional<Decimal> exact_value(std::string_view tidied, const Quantity& quantity) {
  const double value = quantity.value;
  if (quantity.as == Quantity::Spelled::boolean) return parse_decimal(value > 0 ? "1" : "0");
  const std::string plain = plain_spelling(tidied, quantity.decimal);
  if (plain.ends_with("inf")) return std::nullopt;
  // A fraction exactly as numpy.savetxt prints its double, such as 1.000000000000000056e-01, stands
  // for the shortest spelling of that.
  constexpr std::size_t shortest_saved = 24;
  const bool saved = plain.size() >= shortest_saved && value != std::floor(value) &&
                     plain == fmt::format("{:.18e}", value);
  return saved ? parse_decimal(fmt::format("{}", value)) : parse_decimal(plain);
}

}  // namespace

Key Key::of(const std::string& tidied, const Format& format) {
  Key key;
  if (is_missing(tidied)) return key;
  const auto quantity = quantity_in(tidied, format);
  std::optional<Decimal> exact;
  if (quantity) {
    key.number_ = quantity->value;
    if (quantity->as == Quantity::Spelled::time) {
      key.form_ = time_form + exact_time(tidied, format.dates).value_or("");
      return key;
    }
    exact = exact_value(tidied, *quantity);
  }
  key.form_ = exact ? number_form + exact->spelling() : text_form + tidied;
  return key;
}

Key Key::typed(std::string_view text, const Format& format) {
  const std::string tidied = tidy(text);
  return of(tidied, parse_plain_number(tidied, '.') ? Format() : format);
}

Cell::Cell(const Block& block, std::size_t row, const Format& format)
    : row_(row), format_(&format) {
  if (block.has_texts()) {
    text_ = block.texts[row];
  } else {
    numbers_ = &block;
  }
}

std::string Cell::tidied() const {
  return numbers_ != nullptr ? spelling(*numbers_, row_) : tidy(text_);
}

bool Cell::marked_missing() const {
  if (format_->na.empty()) return false;
  return numbers_ != nullptr ? is_na(*numbers_, row_, *format_) : is_na(text_, *format_);
}

std::optional<double> Cell::number() const {
  if (marked_missing()) return std::nullopt;
  if (numbers_ != nullptr) {
    // A float32 0.1 is the 0.1 that its writer meant, and that a text file would hold.
    if (numbers_->type == Data::Type::float32 || numbers_->type == Data::Type::float16) {
      return parse_plain_number(tidied(), '.');
    }
    const double value = numbers_->numbers[row_];
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  }
  if (const auto plain = parse_plain_number(text_, format_->decimal.value_or('.'))) return plain;
  const auto quantity = quantity_in(tidied(), *format_);
  return quantity && std::isfinite(quantity->value) ? std::optional(quantity->value) : std::nullopt;
}

Key Cell::key() const {
  if (marked_missing()) return {};
  if (numbers_ == nullptr) return Key::of(tidied(), *format_);
  if (numbers_->type != Data::Type::time) return Key::of(tidied(), Format());
  Key key;
  key.number_ = numbers_->numbers[row_];
  if (std::isnan(key.number_)) return key;
  const auto ticks = static_cast<std::int64_t>(numbers_->wholes[row_]);
  key.form_ = time_form + exact_time(ticks, numbers_->ticks_a_day);
  return key;
}

std::partial_ordering Cell::compare(const Key& other) const {
  if (other.form_.starts_with(time_form)) {
    if (const Key own = key(); own.form_.starts_with(time_form)) return own.form_ <=> other.form_;
  }
  const auto value = number();
  if (!value) return std::partial_ordering::unordered;
  if (*value != other.number_) return *value <=> other.number_;
  const Key own = key();
  if (!own.form_.starts_with(number_form) || !other.form_.starts_with(number_form)) {
    return std::partial_ordering::equivalent;
  }
  return parse_decimal(own.form_.substr(1)) <=> parse_decimal(other.form_.substr(1));
}

Keys::Keys(const std::vector<std::string>& typed, const Format& format) {
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const bool plain = parse_plain_number(tidy(typed[i]), '.').has_value();
    const bool na = plain ? format.na.has(tidy(typed[i]), '.', true) : is_na(typed[i], format);
    const Key key = na ? Key() : Key::typed(typed[i], format);
    only_texts_ = only_texts_ && key.form_.starts_with(text_form);
    // With a decimal comma, a cell 1.234 is another number than the typed one, but 1.5 is none.
    const Key as_cell = Key::of(tidy(typed[i]), format);
    if (as_cell == key || as_cell.form_.starts_with(text_form)) {
      by_spelling_.emplace(tidy(typed[i]), i);
    }
    if (!by_key_.emplace(key, i).second && !repeated_) repeated_ = i;
  }
}

std::optional<std::size_t> Keys::find(const Cell& cell) const {
  const bool ticks =
      cell.numbers_ != nullptr && cell.numbers_->type == Data::Type::time;  // have no spelling
  const auto spelled = ticks ? by_spelling_.end() : by_spelling_.find(cell.tidied());
  if (spelled != by_spelling_.end()) return spelled->second;
  if (only_texts_) return std::nullopt;
  const auto equal = by_key_.find(cell.key());
  return equal == by_key_.end() ? std::nullopt : std::optional(equal->second);
}

}  // namespace leaklab::tables
