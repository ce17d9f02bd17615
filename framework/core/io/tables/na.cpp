#include "tables/na.hpp"

#include <algorithm>
#include <cmath>

#include "tables/array.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

Na::Na(const std::vector<std::string>& marks) {
  for (const std::string& mark : marks) {
    const std::string& text = texts_.emplace_back(tidy(mark));
    if (const auto number = parse_number(text, '.')) {
      // Beyond 2^53, an id shares its double with its neighbours, so only its text can find it.
      const bool long_id =
          std::abs(*number) >= 0x1p53 && text.find_first_not_of("-0123456789") == std::string::npos;
      if (!long_id && text.find(',') == std::string::npos) numbers_.push_back(*number);
    } else if (const auto days = parse_time(text, std::nullopt)) {
      times_.push_back(*days);
    }
  }
}

bool Na::has_text(std::string_view cell) const {
  if (empty()) return false;
  return std::ranges::count(texts_, is_tidy_ascii(cell) ? cell : std::string_view(tidy(cell))) > 0;
}

bool Na::has_number(double value) const { return std::ranges::count(numbers_, value) > 0; }

bool Na::has_time(double days) const { return std::ranges::count(times_, days) > 0; }

bool Na::has(std::string_view cell, char decimal, bool certain) const {
  if (has_text(cell)) return true;
  if (!has_values()) return false;
  const std::string text = tidy(cell);
  auto number = parse_number(text, decimal);
  if (!number && !certain) number = parse_number(text, decimal == '.' ? ',' : '.');
  if (number) return has_number(*number);
  const auto days = times_.empty() ? std::nullopt : parse_time(text, std::nullopt);
  return days && has_time(*days);
}

bool Na::has(const Data::Column& block, std::size_t row) const {
  if (empty()) return false;
  const double value = block.numbers[row];
  if (block.type == Data::Type::time) return has_time(value);
  if (has_number(value)) return true;
  if (block.type == Data::Type::float32) {
    const auto rounds_to_it = [&](double number) { return static_cast<float>(number) == value; };
    return std::ranges::any_of(numbers_, rounds_to_it);
  }
  if (block.type == Data::Type::float16) return has(spelling(block, row), '.', true);
  return std::abs(value) >= 0x1p53 && has_text(spelling(block, row));
}

}  // namespace leaklab::tables
