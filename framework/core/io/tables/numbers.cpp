#include "tables/numbers.hpp"

#include <leaklab/evidence.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

constexpr std::size_t longest_number = 400;  // the largest double has 309 digits
constexpr std::string_view digits = "0123456789";

// Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly.
double parse_short(std::string_view text, char decimal) {
  static constexpr std::array<double, 16> powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.size() >= powers.size()) return unknown;
  std::int64_t whole = 0;
  std::size_t mark = text.size();
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      whole = (10 * whole) + (text[i] - '0');
    } else if (text[i] == decimal && mark == text.size() && text.size() > 1) {
      mark = i;
    } else {
      return unknown;
    }
  }
  const auto value = static_cast<double>(whole);
  return mark == text.size() ? value : value / powers[text.size() - mark - 1];
}

double parse_long(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return unknown;
  if (error == std::errc()) return value;
  const bool vanishes = text.find('-') != std::string_view::npos || text.starts_with("0.");
  return vanishes ? 0.0 : HUGE_VAL;
}

double parse_unsigned(std::string_view text, char decimal) {
  if (text.empty() || text.size() > longest_number) return unknown;
  if (!is_digit(text.front()) && text.front() != decimal) return unknown;
  if (const double value = parse_short(text, decimal); !std::isnan(value)) return value;
  if (decimal == '.') return parse_long(text);
  if (text.find('.') != std::string_view::npos) return unknown;
  std::string with_point(text);
  std::replace(with_point.begin(), with_point.end(), decimal, '.');
  return parse_long(with_point);
}

// The text without its thousands marks, if they stand where thousands marks do.
std::optional<std::string> ungrouped(std::string_view text, char decimal) {
  const std::size_t first = text.find_first_not_of(digits);
  if (first == 0 || first > 3 || text.front() == '0') return std::nullopt;
  const char mark = text[first];
  if (mark == decimal || std::string_view(",. '").find(mark) == std::string_view::npos) {
    return std::nullopt;
  }
  std::string plain(text.substr(0, first));
  std::string_view rest = text.substr(first);
  std::size_t group = 0;
  while (rest.starts_with(mark)) {
    rest.remove_prefix(1);
    group = std::min(rest.find_first_not_of(digits), rest.size());
    const bool lakh = group == 2 && mark == ',' && first < 3;
    if (group != 3 && !lakh) return std::nullopt;
    plain += rest.substr(0, group);
    rest.remove_prefix(group);
  }
  if (group != 3 || (!rest.empty() && rest.front() != decimal)) return std::nullopt;
  return plain.append(rest);
}

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (prefix.empty() || !text.starts_with(prefix)) return false;
  text = trimmed(text.substr(prefix.size()));
  return true;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (suffix.empty() || !text.ends_with(suffix)) return false;
  text = trimmed(text.substr(0, text.size() - suffix.size()));
  return true;
}

// Folding would turn 2² or a footnote's 5¹ into another number. Only full-width digits may fold.
bool gains_digits(std::string_view text, std::string_view simple) {
  const auto full_width = std::ranges::count(text, '\xEF');
  return std::ranges::count_if(simple, is_digit) >
         std::ranges::count_if(text, is_digit) + full_width;
}

struct Undressed {
  bool negative = false;
  std::string size;
};

Undressed undressed(std::string_view dressed, char decimal) {
  std::string simple = folded(dressed);
  if (gains_digits(dressed, simple)) return {};
  replace_all(simple, "\u2019", "'");
  std::string_view text = simple;
  const std::string_view currency = currency_of(text);
  bool priced = strip_prefix(text, currency) || strip_suffix(text, currency);
  const bool bracketed = text.ends_with(')') && strip_prefix(text, "(") && strip_suffix(text, ")");
  const bool negative = bracketed || strip_prefix(text, "-") || strip_prefix(text, "\u2212");
  if (!negative) strip_prefix(text, "+");
  priced = priced || strip_prefix(text, currency) || strip_suffix(text, currency);
  const bool percent = !priced && strip_suffix(text, "%");
  if (text == "inf" || text == "infinity") return {negative, "inf"};
  std::string plain = ungrouped(text, decimal).value_or(std::string(text));
  if (percent && !plain.empty()) plain += "e-2";
  return {negative, plain};
}

}  // namespace

double plain_number_or_nan(std::string_view text, char decimal) {
  const bool negative = text.starts_with('-');
  const double value = parse_unsigned(text.substr(negative ? 1 : 0), decimal);
  if (value == HUGE_VAL) return unknown;
  return negative ? 0.0 - value : value;  // never a negative zero
}

std::optional<double> parse_number(std::string_view text, char decimal) {
  if (const auto value = parse_plain_number(text, decimal)) return value;
  if (text.empty() || text.size() > longest_number) return std::nullopt;
  const bool is_word = text.front() >= 'A' && text.front() <= 'z';
  if (is_word && (text.size() > 8 || (text.front() != 'i' && text.front() != 'I')))
    return std::nullopt;
  const auto [negative, size] = undressed(text, decimal);
  const double value = size == "inf" ? HUGE_VAL : parse_unsigned(size, decimal);
  if (std::isnan(value)) return std::nullopt;
  return negative ? 0.0 - value : value;
}

std::string plain_spelling(std::string_view text, char decimal) {
  std::string plain(text);
  if (!parse_plain_number(text, decimal)) {
    const auto [negative, size] = undressed(text, decimal);
    plain = (negative ? "-" : "") + size;
  }
  std::replace(plain.begin(), plain.end(), decimal, '.');
  return plain;
}

std::string_view currency_of(std::string_view text) {
  for (const std::string_view sign : {"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9"}) {
    if (text.find(sign) != std::string_view::npos) return sign;
  }
  return {};
}

bool is_missing(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"});
  return std::ranges::find(words, text) != words.end();
}

bool is_missing_number(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"-",       "--",      "\u2013", "\u2014", ".",     "..",    "na",
       "n.a.",    "n/a",     "nan",    "-nan",   "none",  "null",  "missing",
       "#div/0!", "#value!", "#ref!",  "#name?", "#num!", "#null!"});
  if (text.find_first_not_of('*') == std::string_view::npos) return true;
  return is_missing(text) || (text.size() < 8 && std::ranges::count(words, ascii_lower(text)) > 0);
}

bool is_plain_word(std::string_view text) {
  static constexpr auto starts = std::to_array<std::string_view>(
      {"am",  "apr", "aug", "dec", "e",   "feb", "gmt", "inf", "jan", "jul",
       "jun", "mar", "may", "nov", "oct", "pm",  "sep", "t",   "utc", "z"});
  const auto is_letter = [](char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; };
  std::array<char, 3> start{};
  std::size_t size = 0;
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) > 0x7F && size < start.size())
      return false;  // it may fold into a letter
    if (is_letter(letter)) start[size++] = static_cast<char>(letter | ' ');
    if (size == start.size() || (size > 0 && !is_letter(letter))) break;
  }
  return size > 0 && !std::ranges::binary_search(starts, std::string_view(start.data(), size)) &&
         (text.size() >= 8 || !is_missing_number(text));
}

}  // namespace leaklab::tables
