#include "columns/gaps.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace leaklab::columns {
namespace {

constexpr std::string_view mark_ending = LEAKLAB_GAP_MARK;

// Gives their number.
std::size_t add_gaps(const ColumnView& column, std::vector<bool>& rows) {
  const std::optional<std::size_t> code = gap_code(column);
  std::size_t count = 0;
  for (std::size_t row = 0; (code || !column.categorical()) && row < rows.size(); ++row) {
    if (code ? column.code(row) != *code : !std::isnan(column[row])) continue;
    rows[row] = true;
    ++count;
  }
  return count;
}

bool is_read(const ColumnView& column, Gaps gaps) {
  return gaps == Gaps::all || column.marks_gaps() || !column.categorical();
}

bool marks_nothing(const ColumnView& column) {
  if (!column.marks_gaps()) return false;
  const std::optional<std::size_t> code = gap_code(column);
  return !code || std::ranges::count(column.values(), static_cast<double>(*code)) == 0;
}

template <class LeftOut>
Frame columns_unless(FrameView frame, const LeftOut& left_out) {
  Frame kept;
  for (const ColumnView column : frame) {
    if (!left_out(column)) kept.borrow(column);
  }
  return kept;
}

// Renumbers the codes, and gives the levels that they still need.
std::vector<std::string> levels_in_use(const ColumnView& column, std::vector<double>& codes) {
  std::vector<double> renumbered(column.level_count(), unknown);
  for (const double code : codes) renumbered[static_cast<std::size_t>(code)] = 0;
  std::vector<std::string> levels;
  for (std::size_t code = 0; code < renumbered.size(); ++code) {
    if (std::isnan(renumbered[code])) continue;
    renumbered[code] = static_cast<double>(levels.size());
    levels.push_back(column.level(code));
  }
  for (double& code : codes) code = renumbered[static_cast<std::size_t>(code)];
  return levels;
}

}  // namespace

std::string marked_name(const ColumnView& column) {
  std::string name = column.name();
  if (column.marks_gaps()) name.resize(name.size() - mark_ending.size());
  return name;
}

std::optional<std::size_t> gap_code(const ColumnView& column) {
  for (std::size_t code = 0; column.categorical() && code < column.level_count(); ++code) {
    if (std::string_view(column.raw().levels[code]) == LEAKLAB_GAP) return code;
  }
  return std::nullopt;
}

std::size_t known_levels(const ColumnView& column) {
  return column.level_count() - (gap_code(column) ? 1 : 0);
}

std::vector<bool> gap_rows(FrameView frame, Gaps gaps) {
  std::vector<bool> rows(frame.rows());
  for (const ColumnView column : frame) {
    if (is_read(column, gaps)) add_gaps(column, rows);
  }
  return rows;
}

std::vector<bool> marked_rows(FrameView frame, const std::string& column) {
  std::vector<bool> rows(frame.rows());
  const std::string name = mark_name(column);
  // Marks come last, so the search of a wide frame that has none ends at once.
  for (std::size_t i = frame.columns(); i > 0 && frame[i - 1].marks_gaps(); --i) {
    if (frame[i - 1].raw().name == name) add_gaps(frame[i - 1], rows);
  }
  return rows;
}

std::vector<std::size_t> every_place(std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), std::size_t{0});
  return places;
}

std::vector<std::size_t> rows_unless(const std::vector<bool>& left_out) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < left_out.size(); ++row) {
    if (!left_out[row]) rows.push_back(row);
  }
  return rows;
}

void add_mark(Frame& frame, const std::string& column, const std::vector<bool>& gaps) {
  frame.add(mark_name(column), {gaps.begin(), gaps.end()}, ColumnType::categorical,
            {"known", LEAKLAB_GAP});
}

double stand_in(std::span<const double> values) {
  std::vector<double> known(values.begin(), values.end());
  std::erase_if(known, [](double value) { return std::isnan(value); });
  if (known.empty()) return 0;
  const auto middle = known.begin() + ((std::ssize(known) - 1) / 2);
  std::nth_element(known.begin(), middle, known.end());
  return *middle;
}

void mark_gaps(Frame& frame) {
  const auto is_gap = [](double value) { return std::isnan(value); };
  for (std::size_t i = 0, count = frame.columns(); i < count; ++i) {
    const std::span<const double> values = frame[i].values();
    if (std::ranges::none_of(values, is_gap)) continue;
    std::vector<bool> gaps(values.size());
    std::transform(values.begin(), values.end(), gaps.begin(), is_gap);
    std::ranges::replace_if(frame.own_values(i), is_gap, stand_in(values));
    add_mark(frame, frame[i].name(), gaps);
  }
}

Frame without_marks(FrameView frame) {
  return columns_unless(frame, [](const ColumnView& column) { return column.marks_gaps(); });
}

Frame without_idle_marks(FrameView frame) { return columns_unless(frame, marks_nothing); }

Frame with_its_mark(FrameView frame, std::size_t column) {
  Frame both;
  both.borrow(frame[column]);
  const std::string name = mark_name(frame[column].name());
  for (std::size_t i = frame.columns(); i > 0 && frame[i - 1].marks_gaps(); --i) {
    if (frame[i - 1].raw().name == name) both.borrow(frame[i - 1]);
  }
  return both;
}

Frame table_of_rows(FrameView frame, std::span<const std::size_t> rows) {
  Frame table;
  for (const ColumnView column : frame) {
    std::vector<double> values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = column[rows[i]];
    leaklab_column taken = column.raw();
    taken.values = values.data();
    if (marks_nothing({taken, values.size()})) continue;
    const bool thinned = column.categorical() && !column.marks_gaps();
    std::vector<std::string> levels = thinned ? levels_in_use(column, values) : column.levels();
    table.add(column.name(), std::move(values), column.type(), std::move(levels));
  }
  return table;
}

void UsableRows::leave_out_gaps(FrameView frame, Gaps gaps) {
  for (const ColumnView column : frame) {
    if (!is_read(column, gaps)) continue;
    std::pair entry(add_gaps(column, left_out_), marked_name(column));
    if (entry.first > 0 && std::ranges::count(counts_, entry) == 0) counts_.push_back(entry);
  }
}

std::string UsableRows::loss() const {
  constexpr std::size_t most_named = 8;
  auto counts = counts_;
  std::ranges::stable_sort(counts, std::greater{}, &decltype(counts)::value_type::first);
  std::string columns;
  for (std::size_t i = 0; i < std::min(counts.size(), most_named); ++i) {
    columns += fmt::format("{}{} in \"{}\"", i > 0 ? ", " : "", counts[i].first, counts[i].second);
  }
  if (counts.size() > most_named) {
    columns += fmt::format(", and some in {} more", counts.size() - most_named);
  }
  const auto lost = static_cast<std::size_t>(std::count(left_out_.begin(), left_out_.end(), true));
  if (lost == left_out_.size()) return fmt::format("every row has a missing value ({})", columns);
  return fmt::format("dropped {} of {} rows with a missing value ({})", lost, left_out_.size(),
                     columns);
}

}  // namespace leaklab::columns
