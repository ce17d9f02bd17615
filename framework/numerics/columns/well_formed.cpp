#include "columns/well_formed.hpp"

#include <cmath>

namespace leaklab::columns {
namespace {

bool all_differ(std::vector<std::string> words) {
  std::ranges::sort(words);
  return std::ranges::adjacent_find(words) == words.end();
}

bool suits(const ColumnView& column, double value) {
  if (!std::isfinite(value)) return false;
  if (column.type() == ColumnType::continuous) return true;
  if (value != std::floor(value)) return false;
  if (column.type() == ColumnType::integer) return true;
  return column.categorical() && value >= 0 && value < static_cast<double>(column.level_count());
}

}  // namespace

bool is_well_formed(FrameView frame) {
  for (const ColumnView column : frame) {
    const auto suitable = [&](double value) { return suits(column, value); };
    if (!std::ranges::all_of(column.values(), suitable) || !all_differ(column.levels())) {
      return false;
    }
  }
  return frame.columns() > 0 && all_differ(frame.names());
}

}  // namespace leaklab::columns
