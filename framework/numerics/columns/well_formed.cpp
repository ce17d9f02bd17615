#include "columns/well_formed.hpp"

#include <cmath>

namespace leaklab::columns {
namespace {

bool all_differ(std::vector<std::string> words) {
  std::ranges::sort(words);
  return std::ranges::adjacent_find(words) == words.end();
}

bool is_whole(double value) { return value == std::floor(value); }

}  // namespace

std::optional<ColumnView> invalid_column(FrameView frame) {
  for (const ColumnView column : frame) {
    const auto levels = static_cast<double>(column.level_count());
    const auto valid = [&](double value) {
      if (!column.categorical()) return std::isfinite(value);
      return value >= 0 && value < levels && is_whole(value);
    };
    if (!std::ranges::all_of(column.values(), valid)) return column;
  }
  return std::nullopt;
}

bool is_well_formed(FrameView frame) {
  for (const ColumnView column : frame) {
    const bool whole = column.type() == ColumnType::integer || column.categorical();
    if (!whole && column.type() != ColumnType::continuous) return false;  // a damaged type
    if (whole && !std::ranges::all_of(column.values(), is_whole)) return false;
    if (!all_differ(column.levels())) return false;
  }
  return frame.columns() > 0 && all_differ(frame.names()) && !invalid_column(frame);
}

}  // namespace leaklab::columns
