#include "tables/cell.hpp"

#include <cmath>

#include "tables/array.hpp"
#include "tables/dates.hpp"
#include "tables/decimal.hpp"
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

// A number beyond the range of a double has one too, but "inf" has none.
std::optional<Decimal> exact_value(std::string_view tidied, const Quantity& quantity) {
  if (quantity.as == Quantity::Spelled::boolean)
    return Decimal::parse(quantity.value > 0 ? "1" : "0");
  const std::string plain = plain_spelling(tidied, quantity.decimal);
  return plain.ends_with("inf") ? std::nullopt : Decimal::meant_by(plain, quantity.value);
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

std::optional<double> Cell::number() const {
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
  return Decimal::parse(own.form_.substr(1)) <=> Decimal::parse(other.form_.substr(1));
}

Keys::Keys(const std::vector<std::string>& typed, const Format& format) {
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const Key key = Key::typed(typed[i], format);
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
