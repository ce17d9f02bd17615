#include "stages/side_knowledge.hpp"

#include <fmt/format.h>

#include <cmath>

#include "loader/schema.hpp"
#include "tally/counts.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr double most_known_bins = 16;
constexpr double rows_a_known_group = 50;

// Equal values share the bin of the first of them.
std::vector<double> bins_of_equal_mass(std::span<const double> values, std::size_t bins) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> codes;
  codes.reserve(values.size());
  for (const double value : values) {
    const auto below = std::ranges::lower_bound(sorted, value) - sorted.begin();
    const std::size_t bin = static_cast<std::size_t>(below) * bins / values.size();
    codes.push_back(static_cast<double>(bin));
  }
  return codes;
}

bool asks_for(const char* name, const Use& method, Kind kind, Catalog& catalog) {
  const Value settings = resolve(catalog.get(kind, method.name), method.settings);
  const Value* flag = settings.find(name);
  return flag != nullptr && flag->is(Value::Type::boolean) && flag->boolean();
}

}  // namespace

bool reads_whole_units(const Use& method, Kind kind, Catalog& catalog) {
  return asks_for("whole_units", method, kind, catalog);
}

SideKnowledge side_knowledge_for(const Use& method, Kind kind, const Rows& rows, std::size_t count,
                                 Catalog& catalog) {
  SideKnowledge side{.whole_units = reads_whole_units(method, kind, catalog)};
  const FrameView known = rows.source().known();
  if (count > 0 && known.columns() > 0 && asks_for("side_knowledge", method, kind, catalog)) {
    side.known = take_rows(known, rows.order(count));
  }
  return side;
}

CoarseKnowledge coarsened(FrameView known) {
  Frame few;
  double numbers = 0;
  std::vector<bool> is_fine;
  for (std::size_t i = 0; i < known.columns(); ++i) {
    const auto values = static_cast<double>(tally::distinct_rows(known.slice_columns(i, 1)).count);
    is_fine.push_back(!known[i].categorical() && values > most_known_bins);
    numbers += is_fine.back() ? 1 : 0;
    if (!is_fine.back()) few.borrow(known[i]);
  }
  const auto groups = static_cast<double>(few.columns() > 0 ? tally::distinct_rows(few).count : 1);
  const double room = static_cast<double>(known.rows()) / rows_a_known_group / groups;
  const auto bins = static_cast<std::size_t>(
      std::clamp(std::pow(room, 1 / std::max(numbers, 1.0)), 2.0, most_known_bins));
  CoarseKnowledge coarse;
  std::vector<std::string> words;
  for (std::size_t i = 0; i < known.columns(); ++i) {
    const ColumnView column = known[i];
    if (!is_fine[i]) {
      coarse.columns.builder().copy(column);
      if (!column.marks_gaps()) words.push_back(column.name());
      continue;
    }
    std::vector<double> codes = bins_of_equal_mass(column.values(), bins);
    words.push_back(
        fmt::format("{} in {} bins", column.name(), columns::groups_of_codes(codes).count));
    coarse.columns.add(column.name(), std::move(codes), ColumnType::integer);
  }
  coarse.words = joined(words);
  return coarse;
}

}  // namespace leaklab::host
