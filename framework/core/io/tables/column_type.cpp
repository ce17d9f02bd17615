// Settles the type of a column once all its cells are in.
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "tables/column_cells.hpp"
#include "tables/column_reader.hpp"
#include "tables/dates.hpp"
#include "tables/levels.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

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
        ways_round(*fit.first_unread, fit.best.front())));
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
    if (rules_->has_nulls && is_missing(name) && !name.empty() && name != missing_level) {
      context.warn(fmt::format(
          "{} is a text and no null, but is taken for a gap, as in CSV. If it is a value, give it "
          "another name in the file; if it is a gap, set {}",
          where_is(code), setting("na", name)));
    }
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
  const bool warned = warn_of_lost_digits(notation, context);
  replace_codes(values);
  if (const Na& na = rules_->options.format.na; na.has_values()) {
    const auto marks = [&](double cell) { return na.has_value(cell, is_time(notation)); };
    std::ranges::replace_if(cells_, marks, unknown);
  }
  const auto fits_integer = [](double cell) { return std::isnan(cell) || is_whole(cell); };
  const bool whole = wanted_ != Wanted::continuous &&
                     (known_wholes_ == cells_.size() || std::ranges::all_of(cells_, fits_integer));
  if (!whole && !warned && wanted_ == Wanted::detect) warn_of_long_integers(context);
  const ColumnType type = whole ? ColumnType::integer : ColumnType::continuous;
  return {name_, type, is_time(notation), std::move(cells_), {}};
}

bool ColumnReader::warn_of_lost_digits(Notation notation, const Context& context) const {
  for (std::size_t code = 0; code < texts_.size(); ++code) {
    const std::string_view text = texts_.text(code);
    if (is_time(notation) && parse_as(text, notation) && has_short_year(text)) {
      context.warn(where_is(code) + " has no century; such years are read as 1930 to 2029");
      return true;
    }
    const bool padded = text.size() > 2 && text.front() == '0';
    if (wanted_ == Wanted::detect && (padded || text.size() > 16) &&
        std::ranges::all_of(text, is_digit)) {
      context.warn(fmt::format("{} is read as a number, which loses digits; if it is a code, {}",
                               where_is(code), how_to_set_type("categorical")));
      return true;
    }
  }
  return false;
}

// By their values, so that it holds for every format and for texts that were not kept.
void ColumnReader::warn_of_long_integers(const Context& context) const {
  bool found = false;
  for (const double cell : cells_) {
    if (!std::isfinite(cell)) continue;
    if (cell != std::floor(cell) || std::abs(cell) > 0x1p64) return;
    found = found || !is_whole(cell);
  }
  if (!found) return;
  context.warn(fmt::format(
      "{}: column {} has whole numbers above 2^53, and reading them as numbers loses digits; if "
      "they are codes, or each digit matters, {}",
      rules_->label, shown(name_), how_to_set_type("categorical")));
}

// The settings that take a stray text out of the column.
std::string ColumnReader::ways_round(std::size_t code, Notation notation) const {
  std::string ways = na_hint(texts_.text(code));
  if (!rules_->has_lines) return ways;
  const std::size_t line = texts_.first_line(code);
  const auto first = std::ranges::find_if(
      cells_, [&](double cell) { return std::isnan(cell) && unboxed(cell) == code; });
  const auto is_quantity = [&](double cell) {
    return !std::isnan(cell) ||
           !std::isnan(parse_as(texts_.text(unboxed(cell)), notation).value_or(unknown));
  };
  if (first - cells_.begin() > cells_.end() - first &&
      std::none_of(first, cells_.end(), is_quantity)) {
    ways = fmt::format("if the table ends above it, set {}; {}",
                       setting("last_line", std::to_string(line - 1)), ways);
  }
  const std::string comment = rules_->comment_hint ? rules_->comment_hint(line) : "";
  return comment.empty() ? ways : comment + "; " + ways;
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
  std::string remedy =
      ways_round(code, notation) + "; or else correct it, or " + how_to_set_type("categorical");
  if (rules_->has_lines && code == 0 && texts_.count(code) == 1 && cells_.size() > 1) {
    remedy +=
        "; to pass over a row of units, set " + setting("first_line", std::to_string(line + 1));
  }
  throw BadInput(fmt::format("{} {}; {}", where_is(code), reason, remedy));
}

}  // namespace leaklab::tables
