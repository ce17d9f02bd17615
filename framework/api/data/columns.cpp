#include "data/columns.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>
#include <leaklab/output.hpp>

#include <bit>
#include <cmath>

#include "text/text.hpp"

namespace leaklab::host {
namespace {

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10) & 0x1F);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  if (exponent == 0x1F) size = fraction == 0 ? HUGE_VAL : unknown;
  return (bits >> 15) != 0 ? -size : size;
}

}  // namespace

void append_bits(Data::Column& column, std::uint64_t bits, std::size_t bytes) {
  auto number = static_cast<double>(bits);
  if (column.type == Data::Type::float64) {
    number = std::bit_cast<double>(bits);
  } else if (column.type == Data::Type::float32) {
    number = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if (column.type == Data::Type::float16) {
    number = from_half(bits);
  } else if (column.type != Data::Type::uint64) {
    const std::size_t spare = 64 - (8 * bytes);
    const std::int64_t whole = static_cast<std::int64_t>(bits << spare) >> spare;
    bits = static_cast<std::uint64_t>(whole);
    number = static_cast<double>(whole) / static_cast<double>(column.ticks_a_day);
    if (column.type == Data::Type::time && whole == INT64_MIN) number = unknown;  // NumPy's NaT
  }
  column.numbers.push_back(number);
  if (column.has_wholes()) column.wholes.push_back(bits);
}

void append_missing(Data::Column& column) {
  if (column.has_texts()) {
    column.texts.emplace_back();
  } else {
    column.numbers.push_back(unknown);
  }
  if (column.has_wholes()) column.wholes.push_back(0);
}

void require_readable(const Data::Column& column, const std::string& table) {
  if (column.type != Data::Type::foreign) return;
  throw BadInput(fmt::format(
      "{}: column \"{}\" has an Arrow type that cannot be read; cast it to booleans, integers, "
      "floats, strings, dates or timestamps",
      table, terminal_text(column.name)));
}

}  // namespace leaklab::host
