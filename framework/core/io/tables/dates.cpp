#include "tables/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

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

struct Seconds {
  double rounded = 0;
  std::int64_t whole = 0;
  std::string fraction{};  // its digits

  Seconds plus(double whole_seconds) const {
    return {whole_seconds + rounded, static_cast<std::int64_t>(whole_seconds) + whole, fraction};
  }
};

std::optional<Seconds> take_seconds(Scanner& text) {
  if (!text.take(":")) return Seconds{};
  const auto run = text.take_while([](char c) { return is_digit(c) || c == '.'; });
  const auto seconds = parse_plain_number(run, '.');
  if (!seconds || *seconds >= 61) return std::nullopt;
  Scanner digits{run};
  const double whole = parse_plain_number(digits.take_while(is_digit), '.').value_or(0);
  digits.take(".");
  return Seconds{*seconds, static_cast<std::int64_t>(whole), std::string(digits.rest)};
}

// Since midnight.
std::optional<Seconds> take_clock(Scanner& text) {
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
  return seconds->plus((3600.0 * hour.value) + (60.0 * minute.value));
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

// Since 1970.
std::optional<Seconds> seconds_in(std::string_view text, std::optional<DateOrder> order) {
  if (text.size() < 4 || text.size() > 64) return std::nullopt;
  if (text.find_first_of("-/.: ") == std::string_view::npos) return std::nullopt;
  const std::string lower = folded(text);
  Scanner scanner{lower};
  if (starts_with_clock(lower)) {
    const auto seconds = take_clock(scanner);
    return scanner.rest.empty() ? seconds : std::nullopt;
  }
  const auto days = take_date(scanner, order);
  if (!days) return std::nullopt;
  if (scanner.rest.empty()) return Seconds{}.plus(*days * seconds_a_day);
  if (!scanner.take("t") && !scanner.take(", ") && !scanner.take(" ")) return std::nullopt;
  const auto seconds = take_clock(scanner);
  const auto offset = take_offset(scanner);
  if (!seconds || !offset || !scanner.rest.empty()) return std::nullopt;
  return seconds->plus(*days * seconds_a_day).plus(-*offset);
}

constexpr auto whole_seconds_a_day = static_cast<std::int64_t>(seconds_a_day);

// The remainder is never negative.
std::pair<std::int64_t, std::int64_t> divided(std::int64_t number, std::int64_t by) {
  const std::int64_t rest = number % by;
  return rest < 0 ? std::pair((number / by) - 1, rest + by) : std::pair(number / by, rest);
}

std::string sortable(std::int64_t day, std::int64_t second, std::string_view fraction) {
  const std::uint64_t from_least = static_cast<std::uint64_t>(day) + (std::uint64_t{1} << 63);
  return fmt::format("{:016x}{:05}{}", from_least, second,
                     fraction.substr(0, fraction.find_last_not_of('0') + 1));
}

}  // namespace

std::optional<double> parse_time(std::string_view text, std::optional<DateOrder> order) {
  const auto seconds = seconds_in(text, order);
  return seconds ? std::optional(seconds->rounded / seconds_a_day) : std::nullopt;
}

std::optional<std::string> exact_time(std::string_view text, std::optional<DateOrder> order) {
  const auto seconds = seconds_in(text, order);
  if (!seconds) return std::nullopt;
  const auto [day, second] = divided(seconds->whole, whole_seconds_a_day);
  return sortable(day, second, seconds->fraction);
}

std::string exact_time(std::int64_t ticks, std::int64_t ticks_a_day) {
  const auto [day, tick] = divided(ticks, ticks_a_day);
  const std::int64_t a_second = ticks_a_day / whole_seconds_a_day;
  if (a_second == 0) return sortable(day, tick * (whole_seconds_a_day / ticks_a_day), "");
  return sortable(day, tick / a_second, std::to_string(a_second + (tick % a_second)).substr(1));
}

std::string iso_time(std::int64_t ticks, std::int64_t ticks_a_day, bool date_only) {
  // The calendar repeats after 400 years, which takes it beyond the years that chrono has.
  constexpr std::int64_t days_a_cycle = 146'097;
  const auto [day, tick] = divided(ticks, ticks_a_day);
  const auto [cycles, day_in_cycle] = divided(day, days_a_cycle);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day_in_cycle))};
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()) + (400 * cycles),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (date_only) return text;
  const std::int64_t a_second = ticks_a_day / whole_seconds_a_day;
  const std::int64_t second =
      a_second == 0 ? tick * (whole_seconds_a_day / ticks_a_day) : tick / a_second;
  text += fmt::format(" {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
  if (a_second == 0 || tick % a_second == 0) return text;
  const std::string fraction = std::to_string(a_second + (tick % a_second)).substr(1);
  return text + '.' + fraction.substr(0, fraction.find_last_not_of('0') + 1);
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
