#include "tables/column_reader.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tables/column_cells.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

// Finite, and no negative zero. It has no branch, so that it is vectorised.
bool are_plain(std::span<const double> values) {
  std::uint64_t odd = 0;
  for (const double value : values) {
    odd |= std::bit_cast<std::uint64_t>(value + 0.0) ^ std::bit_cast<std::uint64_t>(value);
    odd |= std::bit_cast<std::uint64_t>(value * 0.0) << 1;
  }
  return odd == 0;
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
  const std::size_t bytes = rows * sizeof(double);
  if (bytes < 32 * page) return;
  // Faults on small pages, one by one, would take as long as decoding does.
  const std::uintptr_t into_page = reinterpret_cast<std::uintptr_t>(cells_.data()) % page;
  madvise(reinterpret_cast<char*>(cells_.data()) - into_page, into_page + bytes,
          bytes < 4 * mebibyte ? MADV_POPULATE_WRITE : MADV_HUGEPAGE);
}

void ColumnReader::add_numbers(std::span<const double> values, bool is_date, std::size_t line) {
  constexpr std::size_t run = 2048;  // GCC copies shorter runs with slower code of its own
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

}  // namespace leaklab::tables
