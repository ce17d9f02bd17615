#include "tables/column_reader.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>

#include "tables/dates.hpp"
#include "tables/levels.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

constexpr std::uint64_t quiet_nan = 0x7FF8'0000'0000'0000;
constexpr double largest_exact_integer = 0x1p53;

double boxed(std::size_t code) { return std::bit_cast<double>(quiet_nan | code); }
std::size_t unboxed(double cell) { return std::bit_cast<std::uint64_t>(cell) & ~quiet_nan; }

// Finite, and no negative zero. It has no branch, so that it is vectorised.
bool are_plain(std::span<const double> values) {
  std::uint64_t odd = 0;
  for (const double value : values) {
    odd |= std::bit_cast<std::uint64_t>(value + 0.0) ^ std::bit_cast<std::uint64_t>(value);
    odd |= std::bit_cast<std::uint64_t>(value * 0.0) << 1;
  }
  return odd == 0;
}

bool is_whole(double value) {
  return std::abs(value) <= largest_exact_integer &&
         static_cast<double>(static_cast<std::int64_t>(value)) == value;
}

// Too few of the cells can be quantities even for a warning. It spares parsing each in four ways.
bool is_mostly_words(const Dictionary& texts) {
  std::size_t words = 0;
  std::size_t others = 0;
  for (std::size_t code = 0; code < texts.size(); ++code) {
    (is_plain_word(texts.text(code)) ? words : others) += texts.count(code);
  }
  return 4 * others < words;
}

}  // namespace

ColumnReader::ColumnReader(std::string name, Wanted wanted, const ColumnRules& rules)
    : name_(std::move(name)),
      wanted_(wanted),
      rules_(&rules),
      notations_(allowed_notations(wanted, rules.options.format)) {}

void ColumnReader::reserve(std::size_t rows) {
  const double growth = static_cast<double>(rows) / static_cast<double>(cells_.size() + 1);
  // Texts that have been mostly new will go on so. The bound keeps a wrong guess cheap.
  const bool fits = growth * static_cast<double>(texts_.bytes()) < 1024.0 * mebibyte;
  if (fits && !stores_values_ && 2 * texts_.size() > cells_.size()) texts_.expect(growth);
  cells_.reserve(rows);
}

// The finite value that all remaining notations give to the text, or NaN.
double ColumnReader::undisputed_value(std::string_view text, std::size_t line) {
  const Notation first = notations_.front();
  if (!is_time(first) && (notations_.size() == 1 || text.find('.') == std::string_view::npos)) {
    const double plain = plain_number_or_nan(text, first == Notation::point ? '.' : ',');
    if (!std::isnan(plain)) return plain;
  }
  const auto value = parse_as(text, first);
  if (!value || std::isinf(*value)) return unknown;
  for (std::size_t i = 1; i < notations_.size(); ++i) {
    if (parse_as(text, notations_[i]) != value) return unknown;
  }
  if (!is_time(first)) check_currency(text, line);
  return *value;
}

void ColumnReader::store_value(double value, std::size_t line) {
  if (wanted_ == Wanted::integer && !is_whole(value)) {
    throw BadInput(fmt::format("{}: {} is not a whole number; {}", where(line), value,
                               how_to_set_type("continuous")));
  }
  cells_.push_back(value);
  ++values_stored_;
}

// A text whose value is in dispute, such as 9,999, waits until the notation is settled.
bool ColumnReader::is_surely_na(std::string_view text) const {
  const Format& format = rules_->options.format;
  if (format.decimal) return format.na.has(text, *format.decimal, true);
  return format.na.has(text, '.', false) && format.na.has(text, ',', false);
}

void ColumnReader::add_text(std::string_view text, std::size_t line) {
  if (!rules_->options.format.na.empty() && is_surely_na(text)) text = "";
  if (stores_values_) {
    if (const double value = undisputed_value(text, line); !std::isnan(value)) {
      store_value(value, line);
      return;
    }
  }
  if (text.size() > max_cell_bytes) {
    throw BadInput(fmt::format("{}: the cell is longer than the limit of {} MiB", where(line),
                               max_cell_bytes / mebibyte));
  }
  cells_.push_back(boxed(texts_.add(text, line)));
  if (texts_.size() == next_review_) review_notations();
}

void ColumnReader::add_number(double value, bool is_date, std::size_t line) {
  const Na& na = rules_->options.format.na;
  if (std::isnan(value) || (na.has_values() && na.has_value(value, is_date))) {
    add_text("", line);
  } else if (wanted_ == Wanted::categorical) {
    add_text(fmt::format("{}", value + 0.0), line);
  } else if (std::isinf(value) && rules_->options.missing != Missing::outcome) {
    throw BadInput(fmt::format("{}: {} is not a finite number", where(line), value));
  } else {
    if (values_stored_ == 0) notations_ = {is_date ? Notation::day_first : Notation::point};
    store_value(value + 0.0, line);
  }
}

void ColumnReader::reserve_exactly(std::size_t rows) {
  constexpr std::uintptr_t page = 4096;
  cells_.reserve(rows);
  if (rows * sizeof(double) < 32 * page) return;
  // Faults on small pages would take as long as decoding does.
  const std::uintptr_t into_page = reinterpret_cast<std::uintptr_t>(cells_.data()) % page;
  madvise(reinterpret_cast<char*>(cells_.data()) - into_page, into_page + (rows * sizeof(double)),
          MADV_HUGEPAGE);
}

void ColumnReader::add_numbers(std::span<const double> values, bool is_date, std::size_t line) {
  constexpr std::size_t run = 256;
  for (std::size_t first = 0; first < values.size(); first += run) {
    const auto some = values.subspan(first, std::min(run, values.size() - first));
    if (values_stored_ > 0 && wanted_ != Wanted::integer && are_plain(some)) {
      cells_.insert(cells_.end(), some.begin(), some.end());
      values_stored_ += some.size();
      continue;
    }
    for (std::size_t i = 0; i < some.size(); ++i) add_number(some[i], is_date, line + first + i);
  }
}

void ColumnReader::add_wholes(std::span<const double> values, std::size_t line) {
  add_number(values.front(), false, line);
  cells_.insert(cells_.end(), values.begin() + 1, values.end());
  values_stored_ += values.size() - 1;
  known_wholes_ += values.size();
}

void ColumnReader::add_coded(std::span<const std::string_view> texts,
                             std::span<const std::uint32_t> codes, std::size_t line) {
  std::vector<double> known(texts.size());  // what a text became, if it stays a text
  for (const std::uint32_t code : codes) {
    if (std::isnan(known[code]) && !stores_values_) {
      texts_.count_again(unboxed(known[code]));
      cells_.push_back(known[code]);
    } else {
      add_text(texts[code], line);
      known[code] = cells_.back();
    }
    ++line;
  }
}

void ColumnReader::review_notations() {
  constexpr std::size_t last_review = std::size_t{1} << 18;
  next_review_ = next_review_ < last_review ? 4 * next_review_ : SIZE_MAX;
  if (notations_.empty() || is_mostly_words(texts_)) return;
  const Fit fit = fit_of(texts_, notations_);
  // A stray text among so many quantities will be an error, so the texts need not be kept.
  if (fit.read == 0 || fit.read < 1000 * fit.unread) return;
  // Whole numbers are often codes, with letters further down, so they are kept as texts for longer.
  if (fit.best.size() > 1 && texts_.size() < 256) return;
  notations_ = fit.best;
  stores_values_ = true;
  for (std::size_t code = 0; code < texts_.size(); ++code) {
    check_currency(texts_.text(code), texts_.first_line(code));
  }
}

void ColumnReader::check_currency(std::string_view text, std::size_t line) {
  const std::string_view sign = currency_of(to_utf8(text));
  if (currency_.empty()) currency_ = sign;
  if (sign.empty() || sign == currency_) return;
  throw BadInput(fmt::format("{}: {} is in another currency than the cells above, which are in {}",
                             where(line), shown(text), currency_));
}

Column ColumnReader::finish(const Context& context) {
  if (wanted_ == Wanted::categorical ||
      (wanted_ == Wanted::detect && values_stored_ == 0 && is_mostly_words(texts_))) {
    return as_categories(context);
  }
  Fit fit = fit_of(texts_, notations_);
  fit.read += values_stored_;
  if (is_categorical(fit, context)) return as_categories(context);
  if (fit.first_unread) refuse_unread(*fit.first_unread, fit.best.front());
  return as_quantities(settle_notation(fit), context);
}

bool ColumnReader::is_categorical(const Fit& fit, const Context& context) const {
  if (wanted_ != Wanted::detect || values_stored_ > 0) return false;
  if (fit.read == 0) return true;
  if (!fit.first_unread || fit.read >= 4 * fit.unread) return false;
  if (4 * fit.read >= fit.unread) {
    context.warn(fmt::format(
        "{} is text, so the column is categorical though {} of its cells are {}; {}",
        where_is(*fit.first_unread), fit.read, is_time(fit.best.front()) ? "dates" : "numbers",
        na_hint(texts_.text(*fit.first_unread))));
  }
  return true;
}

// For a text like 1.234, which is a number with either mark.
std::optional<Notation> ColumnReader::customary_decimal(std::string_view text) const {
  const bool has_point = text.find('.') != std::string_view::npos;
  const auto evident = rules_->evident_decimal;
  if (evident == '.') return Notation::point;
  if (evident == ',' && (!has_point || rules_->delimiter == ';')) return Notation::comma;
  if (!evident && has_point && rules_->delimiter != ';') return Notation::point;
  return std::nullopt;
}

Notation ColumnReader::settle_notation(const Fit& fit) const {
  const Notation first = fit.best.front();
  if (fit.best.size() == 1) return first;
  const auto code = first_disagreement(texts_, first, fit.best[1]);
  if (!code) return first;
  if (is_time(first)) {
    throw BadInput(fmt::format("{} may have the day or the month first; set {} or {}",
                               where_is(*code), setting("dates", "dmy"), setting("dates", "mdy")));
  }
  if (const auto customary = customary_decimal(texts_.text(*code))) return *customary;
  throw BadInput(fmt::format("{} may hold a decimal mark or a thousands mark; set {} or {}",
                             where_is(*code), setting("decimal", "point"),
                             setting("decimal", "comma")));
}

void ColumnReader::replace_codes(const std::vector<double>& values) {
  if (values.empty()) return;
  for (double& cell : cells_) {
    if (std::isnan(cell)) cell = values[unboxed(cell)];
  }
}

Column ColumnReader::as_categories(const Context& context) {
  const Format& format = rules_->options.format;
  std::vector<std::string_view> names(texts_.size());
  std::deque<std::string> tidied;
  bool warned = false;
  for (std::size_t code = 0; code < texts_.size(); ++code) {
    std::string_view name = texts_.text(code);
    if (!is_tidy_ascii(name)) {
      if (!warned && !is_utf8(name)) {
        context.warn(fmt::format("{}: {}", where(texts_.first_line(code)), not_utf8()));
        warned = true;
      }
      name = tidied.emplace_back(tidy(name));
    }
    const bool missing = is_missing(name) || (format.na.has_values() && is_na(name, format));
    names[code] = missing ? missing_level : name;
  }
  const std::vector<std::uint32_t> order = level_order(names);
  std::vector<std::string> levels;
  levels.reserve(names.size());
  std::vector<double> codes(names.size(), unknown);
  for (std::size_t i = 0; i < order.size(); ++i) {
    fetch_ahead(names, order.size() - i, [&](std::size_t ahead) { return order[i + ahead]; });
    const std::string_view name = names[order[i]];
    if (name == missing_level && rules_->options.missing == Missing::drop) continue;
    if (levels.empty() || levels.back() != name) levels.emplace_back(name);
    codes[order[i]] = static_cast<double>(levels.size() - 1);
  }
  replace_codes(codes);
  return {name_, ColumnType::categorical, false, std::move(cells_), std::move(levels)};
}

Column ColumnReader::as_quantities(Notation notation, const Context& context) {
  std::vector<double> values(texts_.size());
  for (std::size_t code = 0; code < texts_.size(); ++code) {
    const double value = parse_as(texts_.text(code), notation).value_or(unknown);
    values[code] = value;
    if (std::isnan(value)) continue;
    if (std::isinf(value) && rules_->options.missing != Missing::outcome) {
      throw BadInput(where_is(code) + " is not a finite number; an empty cell or NA is missing");
    }
    if (wanted_ == Wanted::integer && !is_whole(value)) {
      throw BadInput(where_is(code) + " is not a whole number; " + how_to_set_type("continuous"));
    }
    check_currency(texts_.text(code), texts_.first_line(code));
  }
  warn_of_lost_digits(notation, context);
  replace_codes(values);
  if (const Na& na = rules_->options.format.na; na.has_values()) {
    const auto marks = [&](double cell) { return na.has_value(cell, is_time(notation)); };
    std::ranges::replace_if(cells_, marks, unknown);
  }
  const auto fits_integer = [](double cell) { return std::isnan(cell) || is_whole(cell); };
  const bool whole = wanted_ != Wanted::continuous &&
                     (known_wholes_ == cells_.size() || std::ranges::all_of(cells_, fits_integer));
  const ColumnType type = whole ? ColumnType::integer : ColumnType::continuous;
  return {name_, type, is_time(notation), std::move(cells_), {}};
}

void ColumnReader::warn_of_lost_digits(Notation notation, const Context& context) const {
  for (std::size_t code = 0; code < texts_.size(); ++code) {
    const std::string_view text = texts_.text(code);
    if (is_time(notation) && parse_as(text, notation) && has_short_year(text)) {
      context.warn(where_is(code) + " has no century; such years are read as 1930 to 2029");
      return;
    }
    const bool padded = text.size() > 2 && text.front() == '0';
    if (wanted_ == Wanted::detect && (padded || text.size() > 16) &&
        std::ranges::all_of(text, is_digit)) {
      context.warn(fmt::format("{} is read as a number, which loses digits; if it is a code, {}",
                               where_is(code), how_to_set_type("categorical")));
      return;
    }
  }
}

std::string ColumnReader::where(std::size_t line) const {
  return fmt::format("{}:{}{}: column {}", rules_->label, rules_->has_lines ? "" : " row ", line,
                     shown(name_));
}

std::string ColumnReader::where_is(std::size_t code) const {
  return fmt::format("{}: {}", where(texts_.first_line(code)), shown(texts_.text(code)));
}

std::string ColumnReader::how_to_set_type(std::string_view type) const {
  const bool bare = std::ranges::all_of(ascii_lower(name_), [](char letter) {
    return (letter >= 'a' && letter <= 'z') || is_digit(letter) || letter == '_' || letter == '-';
  });
  return fmt::format("set ‹types = {{ {} = \"{}\" }}›", bare ? name_ : shown(name_), type);
}

void ColumnReader::refuse_unread(std::size_t code, Notation notation) const {
  const std::string_view text = texts_.text(code);
  const std::size_t line = texts_.first_line(code);
  std::string reason = is_time(notation) ? "is not a date like 2024-01-31" : "is not a number";
  if (!is_time(notation) && parse_number(text, notation == Notation::point ? ',' : '.')) {
    reason += notation == Notation::point ? " with a decimal point" : " with a decimal comma";
  }
  if (is_time(notation) &&
      (parse_time(text, DateOrder::day_first) || parse_time(text, DateOrder::month_first))) {
    reason = fmt::format("does not have the {} first",
                         notation == Notation::day_first ? "day" : "month");
  }
  if (wanted_ == Wanted::detect) reason += ", unlike most of the column";
  std::string remedy = na_hint(text) + "; or else correct it, or " + how_to_set_type("categorical");
  if (rules_->has_lines && code == 0 && texts_.count(code) == 1 && cells_.size() > 1) {
    remedy +=
        "; to pass over a row of units, set " + setting("first_line", std::to_string(line + 1));
  }
  throw BadInput(fmt::format("{} {}; {}", where_is(code), reason, remedy));
}

}  // namespace leaklab::tables
