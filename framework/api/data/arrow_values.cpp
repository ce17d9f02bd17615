#include "data/arrow_values.hpp"

#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstring>

#include "data/columns.hpp"

namespace leaklab::host {
namespace {

std::optional<std::uint64_t> half_bits(double value) {
  constexpr double largest = 65'504;
  const double size = std::abs(value);
  const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(size)) return 0x7E00;
  if (size > largest) return std::isinf(size) ? std::optional(sign | 0x7C00) : std::nullopt;
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  const auto bits = static_cast<std::uint64_t>(std::ldexp(size, 10 - exponent)) +
                    (static_cast<std::uint64_t>(exponent + 14) << 10);
  return from_half(bits) == size ? std::optional(sign | bits) : std::nullopt;
}

// Every NaN is the same one, so that its bits tell nothing.
std::optional<std::uint64_t> float_bits(double value, std::size_t bytes) {
  if (std::isnan(value)) value = NAN;
  if (bytes == 8) return std::bit_cast<std::uint64_t>(value);
  if (bytes == 2) return half_bits(value);
  if (std::isfinite(value) && std::abs(value) > FLT_MAX) return std::nullopt;
  const auto narrow = static_cast<float>(value);
  if (narrow != value && !std::isnan(value)) return std::nullopt;
  return std::bit_cast<std::uint32_t>(narrow);
}

std::optional<std::uint64_t> number_bits(const Data::Column& column, std::size_t row,
                                         const ArrowType& type) {
  using enum Data::Type;
  if (column.has_texts()) return std::nullopt;
  if (type.type <= float16) {
    const bool exact = !column.has_wholes() || std::abs(column.numbers[row]) < 0x1p53;
    return exact ? float_bits(column.numbers[row], type.bytes) : std::nullopt;
  }
  if (!column.has_wholes()) return std::nullopt;
  const std::uint64_t bits = column.wholes[row];
  if ((column.type == uint64) != (type.type == uint64) && (bits >> 63) != 0) return std::nullopt;
  const std::size_t spare = 64 - (8 * type.bytes);
  const auto kept =
      type.type == uint64
          ? bits << spare >> spare
          : static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
  return kept == bits ? std::optional(bits) : std::nullopt;
}

// With no exponent.
std::string plain_text(const Data::Column& column, std::size_t row) {
  if (column.has_texts()) return column.texts[row];
  if (column.type == Data::Type::uint64) return std::to_string(column.wholes[row]);
  if (column.has_wholes()) return std::to_string(static_cast<std::int64_t>(column.wholes[row]));
  std::array<char, 400> text{};
  char* const end = text.data() + text.size();
  return {text.data(),
          std::to_chars(text.data(), end, column.numbers[row], std::chars_format::fixed).ptr};
}

bool put_cell(const Data::Column& column, std::size_t row, const ArrowType& type,
              ArrowValues& values) {
  auto& [valid, items, letters] = values.buffers;
  if (type.is_scaled()) return put_scaled(type, plain_text(column, row), &items[row * type.bytes]);
  if (type.form == ArrowType::Form::number) {
    const auto bits = number_bits(column, row, type);
    if (bits) std::memcpy(&items[row * type.bytes], &*bits, type.bytes);
    return bits.has_value();
  }
  if (!column.has_texts()) return false;
  const std::string& text = column.texts[row];
  if (type.form == ArrowType::Form::hex) return put_hex(type, text, &items[row * type.bytes]);
  if (type.form == ArrowType::Form::letters) {
    letters.insert(letters.end(), text.begin(), text.end());
    return type.bytes == 8 || letters.size() <= INT32_MAX;
  }
  if (type.form != ArrowType::Form::boolean) return false;
  if (text == "true") set_bit(items, row);
  return text == "true" || text == "false";
}

}  // namespace

bool is_null_cell(const Data::Column& column, std::size_t row, bool as_stored) {
  return is_gap(column, row) && (!as_stored || gap_at(column, row) != Data::Gap::value);
}

std::optional<ArrowValues> arrow_values(const Data::Column& column, const ArrowType& type,
                                        bool as_stored) {
  const bool same_unit = (type.type == Data::Type::time) == (column.type == Data::Type::time) &&
                         type.ticks_a_day == column.ticks_a_day;
  if (type.type == Data::Type::foreign || type.form == ArrowType::Form::view || !same_unit) {
    return std::nullopt;
  }
  const bool has_letters = type.form == ArrowType::Form::letters;
  ArrowValues values;
  if (has_letters) values.buffer_count = 3;
  if (type.form == ArrowType::Form::none) values.buffer_count = 0;
  auto& [valid, items, letters] = values.buffers;
  valid.resize((column.rows() + 7) / 8);
  items.resize(std::max((column.rows() + 1) * type.bytes, valid.size() + 1));
  letters.reserve(1);  // some consumers want an address for no text too
  for (std::size_t row = 0; row < column.rows(); ++row) {
    if (is_null_cell(column, row, as_stored)) {
      ++values.nulls;
    } else {
      set_bit(valid, row);
      if (!put_cell(column, row, type, values)) return std::nullopt;
    }
    const std::uint64_t end = letters.size();
    if (has_letters) std::memcpy(&items[(row + 1) * type.bytes], &end, type.bytes);
  }
  return values;
}

}  // namespace leaklab::host
