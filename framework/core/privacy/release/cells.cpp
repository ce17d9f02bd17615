#include "release/cells.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "data/columns.hpp"
#include "tables/array.hpp"
#include "tables/cell.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

using Is = ColumnKind::Is;
using Type = Data::Type;

constexpr auto a_day = static_cast<std::int64_t>(tables::seconds_a_day);

// 0001-01-01 and 9999-12-31, which is as far as other programs read.
constexpr double first_day = -719'162;
constexpr double last_day = 2'932'896;

bool is_whole_number(double value) {
  return value == std::floor(value) && std::abs(value) < 0x1p63;
}

template <class Holds>
bool all_known(const std::vector<bool>& gaps, const Holds& holds) {
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (!gaps[row] && !holds(row)) return false;
  }
  return true;
}

// `append` adds the cell of a row that is no gap.
template <class Append>
Data::Column filled(Data::Column shape, const std::vector<bool>& gaps, const Append& append) {
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row]) {
      append_missing(shape);
    } else {
      append(shape, row);
    }
  }
  return shape;
}

void append_whole(Data::Column& column, std::int64_t whole) {
  append_bits(column, static_cast<std::uint64_t>(whole), sizeof(whole));
}

// With the wish to be stored as the table's own column was.
Data::Column shape_of(const ColumnKind& kind, Type type) {
  return kind.shape.type == type ? kind.shape
                                 : Data::Column{.type = type, .storage = kind.shape.storage};
}

std::int64_t ticks_of(double days, std::int64_t ticks_a_day) {
  constexpr double most_ticks = 0x1p63 - 1024;
  const double ticks = std::clamp(days, first_day, last_day) * static_cast<double>(ticks_a_day);
  return std::llround(std::clamp(ticks, -most_ticks, most_ticks));
}

Data::Column moments(const ColumnView& days, const std::vector<bool>& gaps,
                     std::optional<int> exponent, const ColumnKind& kind) {
  // A grid of 0.0001 days has steps of 9 s, and a finer one needs fractions of a second.
  const bool whole = all_known(gaps, [&](std::size_t row) { return is_whole_number(days[row]); });
  const std::int64_t needed = whole ? 1 : exponent.value_or(0) < -4 ? a_day * 1'000'000 : a_day;
  Data::Column shape = shape_of(kind, Type::time);
  if (shape.ticks_a_day < std::min(needed, a_day) || kind.shape.type != Type::time) {
    shape = {.type = Type::time, .ticks_a_day = needed, .storage = shape.storage};
  }
  const std::int64_t kept = std::min(needed, shape.ticks_a_day);
  const std::int64_t step = shape.ticks_a_day / kept;
  return filled(std::move(shape), gaps, [&](Data::Column& column, std::size_t row) {
    append_whole(column,
                 std::clamp(ticks_of(days[row], kept), -INT64_MAX / step, INT64_MAX / step) * step);
  });
}

std::string moment_text(double days) {
  return tables::iso_time(ticks_of(days, a_day), a_day, days == std::floor(days));
}

// Noise may carry a time of day round the clock.
std::string clock_text(double days) {
  const std::int64_t second = std::llround((days - std::floor(days)) * a_day) % a_day;
  return tables::iso_time(second, a_day, false).substr(std::string_view("1970-01-01 ").size());
}

// The numbers in a range such as "(-3225, -3000]" or "> 19000" are days.
std::string dated_label(std::string_view label, const ColumnKind& kind) {
  const std::size_t first = label.find_first_not_of("(<=> ");
  if (first == 0 || first == std::string_view::npos) return std::string(label);
  std::string text(label.substr(0, first));
  for (std::size_t start = first; start < label.size();) {
    const std::size_t end = std::min(label.find_first_of(",]", start), label.size());
    const std::size_t next = std::min(label.find_first_not_of(", ]", end), label.size());
    const std::optional<double> days = as_number(label.substr(start, end - start));
    if (!days) return std::string(label);
    text += kind.is == Is::time_of_day ? clock_text(*days)
                                       : moment_text(kind.whole_days ? std::floor(*days) : *days);
    text += label.substr(end, next - end);
    start = next;
  }
  return text;
}

// Nothing unless the `text` of each row that is no gap is just how a `Whole` is printed.
template <class Whole, class Text>
std::optional<Data::Column> as_wholes(Data::Column shape, const std::vector<bool>& gaps,
                                      const Text& text) {
  Whole whole = 0;
  const auto spells_whole = [&](std::size_t row) {
    return parses(text(row), whole) && std::to_string(whole) == text(row);
  };
  if (!all_known(gaps, spells_whole)) return std::nullopt;
  return filled(std::move(shape), gaps, [&](Data::Column& cells, std::size_t row) {
    spells_whole(row);
    append_bits(cells, static_cast<std::uint64_t>(whole), sizeof(whole));
  });
}

Data::Column typed_cells(const ColumnView& column, const std::vector<bool>& gaps,
                         std::optional<int> exponent, const ColumnKind& kind) {
  if (column.categorical()) {
    std::vector<std::string> levels = column.levels();
    const auto text = [&](std::size_t row) -> std::string_view { return levels[column.code(row)]; };
    // Codes or ids that the table held as integers stay so.
    std::optional<Data::Column> codes;
    if (kind.shape.type == Type::int64) codes = as_wholes<std::int64_t>(kind.shape, gaps, text);
    if (kind.shape.type == Type::uint64) codes = as_wholes<std::uint64_t>(kind.shape, gaps, text);
    if (codes) return std::move(*codes);
    for (std::string& level : levels) {
      if (kind.is == Is::moment || kind.is == Is::time_of_day) level = dated_label(level, kind);
    }
    return filled(kind.shape.has_texts() ? kind.shape : Data::Column{.type = Type::category}, gaps,
                  [&](Data::Column& cells, std::size_t row) {
                    cells.texts.push_back(levels[column.code(row)]);
                  });
  }
  if (kind.is == Is::moment) return moments(column, gaps, exponent, kind);
  if (kind.is == Is::time_of_day) {
    return filled(shape_of(kind, Type::text), gaps, [&](Data::Column& cells, std::size_t row) {
      cells.texts.push_back(clock_text(column[row]));
    });
  }
  const bool meant_whole = kind.is == Is::whole || column.type() == ColumnType::integer;
  if (meant_whole &&
      all_known(gaps, [&](std::size_t row) { return is_whole_number(column[row]); })) {
    return filled(shape_of(kind, Type::int64), gaps, [&](Data::Column& cells, std::size_t row) {
      append_whole(cells, static_cast<std::int64_t>(column[row]));
    });
  }
  // A multiple of 0.1 as it is computed is not always the double that its decimals stand for.
  const int decimals = std::max(0, -exponent.value_or(0));
  return filled(shape_of(kind, Type::float64), gaps, [&](Data::Column& cells, std::size_t row) {
    const double value = column[row] + 0.0;
    cells.numbers.push_back(
        decimals > 0 ? as_number(fmt::format("{:.{}f}", value, decimals)).value_or(value) : value);
  });
}

Data::Column with_decimals(Data::Column cells, std::optional<int> exponent) {
  if (cells.has_texts()) return cells;
  const auto at_midnight = [&](std::uint64_t ticks) {
    return static_cast<std::int64_t>(ticks) % cells.ticks_a_day == 0;
  };
  const std::string& format = cells.storage.format;
  const bool zoned = format.starts_with("ts") && !format.ends_with(':');  // and counted in UTC
  const bool dates = !zoned && std::ranges::all_of(cells.wholes, at_midnight);
  Data::Column texts{.name = cells.name, .type = Type::text};
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    const double value = cells.numbers[row];
    std::string& text = texts.texts.emplace_back();
    if (std::isnan(value)) continue;
    if (cells.type == Type::time) {
      text =
          tables::iso_time(static_cast<std::int64_t>(cells.wholes[row]), cells.ticks_a_day, dates);
      if (zoned) text += "+00:00";
    } else if (exponent && !cells.has_wholes()) {
      text = fmt::format("{:.{}f}", value, std::max(0, -*exponent));
    } else {
      text = tables::spelling(cells, row);
    }
  }
  return texts;
}

// Whether a double gives it back: unlike 007, +1 or an id of 20 digits.
bool is_ordinary_number(std::string_view text, double value) {
  const std::string_view size = text.substr(text.starts_with('-') ? 1 : 0);
  const bool padded = size.size() > 1 && size[0] == '0' && tables::is_digit(size[1]);
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  if (padded || text.starts_with('+') || tables::parse_plain_number(plain, '.') != value)
    return false;
  return plain == fmt::format("{:.17g}", value) ||
         tables::Key::typed(plain, {}) == tables::Key::typed(exact_text(value), {});
}

// No spreadsheet runs a number such as -5% or -1,5, or a dash.
std::string guarded(std::string_view text) {
  if (text.find_first_of("+-") == std::string_view::npos) return csv_text(text);
  const std::string_view bare = tables::trimmed(text);
  const bool harmless = bare.find_first_not_of('-') == std::string_view::npos ||
                        std::isfinite(tables::parse_number(bare, '.').value_or(HUGE_VAL)) ||
                        std::isfinite(tables::parse_number(bare, ',').value_or(HUGE_VAL));
  return harmless ? csv_quoted(text) : csv_text(text);
}

}  // namespace

Data::Column changed_cells(const ColumnView& column, const std::vector<bool>& gaps,
                           std::optional<int> exponent, const ColumnKind& kind, bool as_text) {
  Data::Column cells = typed_cells(column, gaps, exponent, kind);
  cells.name = column.name();
  if (!as_text) return cells;
  cells = with_decimals(std::move(cells), exponent);
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row]) cells.texts[row] = kind.gap;
  }
  return cells;
}

Data::Column as_texts(Data::Column cells) { return with_decimals(std::move(cells), {}); }

Data::Column as_typed(Data::Column cells, const ColumnView& values, const std::vector<bool>& gaps,
                      bool is_time) {
  const auto text = [&](std::size_t row) { return tables::trimmed(cells.texts[row]); };
  const auto shape = [&](Type type) {
    return Data::Column{.name = cells.name, .type = type, .storage = cells.storage};
  };
  if (!values.categorical() && !is_time) {
    if (auto wholes = as_wholes<std::int64_t>(shape(Type::int64), gaps, text)) {
      return std::move(*wholes);
    }
    std::unordered_map<double, std::string_view> spelled;
    const auto spells_number = [&](std::size_t row) {
      // Codes such as 250.1 and 250.10 would merge.
      return is_ordinary_number(text(row), values[row]) &&
             spelled.try_emplace(values[row], text(row)).first->second == text(row);
    };
    if (all_known(gaps, spells_number)) {
      return filled(shape(Type::float64), gaps, [&](Data::Column& column, std::size_t row) {
        column.numbers.push_back(values[row]);
      });
    }
  }
  const auto spells_moment = [&](std::size_t row) {
    std::string iso(text(row));
    std::ranges::replace(iso, 'T', ' ');
    return iso == moment_text(values[row]) ||
           iso == tables::iso_time(ticks_of(values[row], a_day), a_day, false);
  };
  if (is_time && all_known(gaps, spells_moment)) return moments(values, gaps, {}, {});
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row]) cells.texts[row].clear();
  }
  return cells;
}

std::string csv_file(const std::vector<Data::Column>& cells) {
  std::string text;
  for (const Data::Column& column : cells) text += csv_text(column.name) + ',';
  text.back() = '\n';
  for (std::size_t row = 0; row < cells.front().rows(); ++row) {
    for (const Data::Column& column : cells) text += guarded(column.texts[row]) + ',';
    // An empty line would be no row.
    if (cells.size() == 1 && cells.front().texts[row].empty()) text.insert(text.size() - 1, "\"\"");
    text.back() = '\n';
  }
  return text;
}

}  // namespace leaklab::host
