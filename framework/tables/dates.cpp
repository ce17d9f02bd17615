#include "tables/dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

bool is_letter(char letter) { return letter >= 'a' && letter <= 'z'; }

// A run of digits, or the name of a month.
struct Field {
  int value = 0;
  std::size_t digits = 0;
  bool month_name = false;

  bool is_short() const { return digits == 1 || digits == 2; }
  bool is_year() const { return digits == 2 || digits == 4; }
};

// Takes pieces from the front of a text in lower case.
struct Scanner {
  std::string_view rest;

  bool take(std::string_view piece) {
    if (!rest.starts_with(piece)) return false;
    rest.remove_prefix(piece.size());
    return true;
  }

  std::string_view take_while(bool (*belongs)(char)) {
    const auto count = std::find_if_not(rest.begin(), rest.end(), belongs) - rest.begin();
    const std::string_view run = rest.substr(0, static_cast<std::size_t>(count));
    rest.remove_prefix(run.size());
    return run;
  }

  Field number() {
    const std::string_view run = take_while(is_digit);
    Field field{0, run.size()};
    for (const char digit : run.substr(0, 8)) field.value = (10 * field.value) + (digit - '0');
    return field;
  }

  Field number_or_month() {
    static constexpr std::array<std::string_view, 12> months = {
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    const std::string_view word = take_while(is_letter);
    if (word.empty()) return number();
    for (std::size_t i = 0; i < months.size() && word.size() >= 3; ++i) {
      if (months[i].starts_with(word)) return {static_cast<int>(i) + 1, 0, true};
    }
    return {};
  }

  std::string_view separator() {
    return take_while(
        [](char c) { return c == '-' || c == '/' || c == '.' || c == ',' || c == ' '; });
  }
};

std::optional<double> days_of(Field year, Field month, Field day) {
  if (!year.is_year() || !(month.is_short() || month.month_name) || !day.is_short()) {
    return std::nullopt;
  }
  if (year.digits == 2) year.value += year.value < 30 ? 2000 : 1900;
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<double> take_date(Scanner& text, std::optional<DateOrder> order) {
  const Field first = text.number_or_month();
  const std::string_view mark = text.separator();
  const Field second = text.number_or_month();
  if (mark.empty()) return std::nullopt;
  if (text.rest.empty()) {
    const Field day{1, 1};
    if (first.digits == 4 && second.digits == 2 && mark == "-") return days_of(first, second, day);
    return first.month_name && second.digits == 4 ? days_of(second, first, day) : std::nullopt;
  }
  const std::string_view second_mark = text.separator();
  const Field third = text.number();
  if (first.month_name) return days_of(third, first, second);
  const bool same_marks = mark == second_mark && (mark == "-" || mark == "/" || mark == ".");
  if (!second.month_name && !same_marks) return std::nullopt;
  if (first.digits == 4) return days_of(first, second, third);
  if (second.month_name) return days_of(third, second, first);
  // With a short year, only slashes allow unpadded fields: 1.2.10 is a version.
  if (third.digits == 2 && mark != "/" && first.digits + second.digits != 4) return std::nullopt;
  if (mark != "." && !order) return std::nullopt;
  const bool day_first = mark == "." || order == DateOrder::day_first;
  return day_first ? days_of(third, second, first) : days_of(third, first, second);
}

std::optional<double> take_seconds(Scanner& text) {
  if (!text.take(":")) return 0.0;
  const auto run = text.take_while([](char c) { return is_digit(c) || c == '.'; });
  const auto seconds = parse_plain_number(run, '.');
  return seconds && *seconds < 61 ? seconds : std::nullopt;
}

// Seconds since midnight.
std::optional<double> take_clock(Scanner& text) {
  Field hour = text.number();
  if (!hour.is_short() || !text.take(":")) return std::nullopt;
  const Field minute = text.number();
  const auto seconds = take_seconds(text);
  if (hour.value > 23 || minute.digits != 2 || minute.value > 59 || !seconds) return std::nullopt;
  text.take(" ");
  const bool afternoon = text.take("pm");
  if (afternoon || text.take("am")) {
    if (hour.value > 12) return std::nullopt;
    hour.value = (hour.value % 12) + (afternoon ? 12 : 0);
  }
  return (3600.0 * hour.value) + (60.0 * minute.value) + *seconds;
}

// Seconds ahead of UTC.
std::optional<double> take_offset(Scanner& text) {
  text.take(" ");
  if (text.take("z") || text.take("utc") || text.take("gmt") || text.rest.empty()) return 0.0;
  const bool behind = text.take("-");
  if (!behind && !text.take("+")) return std::nullopt;
  Field hours = text.number();
  Field minutes = text.take(":") ? text.number() : Field{0, 2};
  if (hours.digits == 4) {
    minutes.value = hours.value % 100;
    hours = {hours.value / 100, 2};
  }
  if (hours.digits != 2 || hours.value > 14 || minutes.digits != 2) return std::nullopt;
  return (behind ? -60.0 : 60.0) * ((60 * hours.value) + minutes.value);
}

bool starts_with_clock(std::string_view text) { return text.find(':') <= 2; }

}  // namespace

std::optional<double> parse_time(std::string_view text, std::optional<DateOrder> order) {
  if (text.size() < 4 || text.size() > 64) return std::nullopt;
  if (text.find_first_of("-/.: ") == std::string_view::npos) return std::nullopt;
  const std::string lower = folded(text);
  Scanner scanner{lower};
  if (starts_with_clock(lower)) {
    const auto seconds = take_clock(scanner);
    if (!seconds || !scanner.rest.empty()) return std::nullopt;
    return *seconds / seconds_a_day;
  }
  const auto days = take_date(scanner, order);
  if (!days || scanner.rest.empty()) return days;
  if (!scanner.take("t") && !scanner.take(", ") && !scanner.take(" ")) return std::nullopt;
  const auto seconds = take_clock(scanner);
  const auto offset = take_offset(scanner);
  if (!seconds || !offset || !scanner.rest.empty()) return std::nullopt;
  return ((*days * seconds_a_day) + *seconds - *offset) / seconds_a_day;
}

bool has_short_year(std::string_view text) {
  if (starts_with_clock(text)) return false;
  std::size_t run = 0;
  for (const char letter : text.substr(0, text.find(':'))) {
    run = is_digit(letter) ? run + 1 : 0;
    if (run == 4) return false;
  }
  return true;
}

}  // namespace leaklab::tables
