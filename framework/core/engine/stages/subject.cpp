#include "stages/subject.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <unordered_set>

#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

bool has_more_values_than(const ColumnView& column, std::size_t count) {
  std::unordered_set<double> seen;
  for (std::size_t row = 0; row < column.values().size() && seen.size() <= count; ++row) {
    const bool gap = column.categorical() && column.level(column.code(row)) == LEAKLAB_GAP;
    if (!gap) seen.insert(column[row]);
  }
  return seen.size() > count;
}

bool is_coarsened(const ColumnView& judged, FrameView exact) {
  const auto place = exact.find(judged.name());
  return place && judged.categorical() && has_more_values_than(exact[*place], judged.level_count());
}

}  // namespace

Subject subject_of_table(FrameView secret, FrameView exact) {
  std::vector<std::string> parts;
  for (const ColumnView column : secret) {
    parts.push_back(is_coarsened(column, exact)
                        ? fmt::format("{} in {} bins", column.name(), column.level_count())
                        : column.name());
  }
  return {joined(parts), true, !constant_column(secret)};
}

Subject subject_of_draw(FrameView secret) {
  constexpr std::size_t most_listed = 4;
  const std::vector<std::string> names = secret.names();
  return {names.size() <= most_listed ? joined(names) : names.front() + " to " + names.back()};
}

std::vector<std::string> coarsened_columns(FrameView secret, FrameView exact) {
  std::vector<std::string> names;
  for (const ColumnView column : secret) {
    if (is_coarsened(column, exact)) names.push_back(column.name());
  }
  return names;
}

std::optional<std::string> constant_column(FrameView secret) {
  for (const ColumnView column : secret) {
    if (!has_more_values_than(column, 1)) return column.name();
  }
  return std::nullopt;
}

std::string constant_secret_text(FrameView secret) {
  const auto name = constant_column(secret);
  return name ? fmt::format("the secret does not vary in these rows (column \"{}\")", *name) : "";
}

double entropy_of(FrameView secret) {
  std::map<std::vector<double>, double> counts;
  for (std::size_t row = 0; row < secret.rows(); ++row) {
    std::vector<double> values;
    for (const ColumnView column : secret) {
      if (column.type() == ColumnType::continuous) return unknown;
      values.push_back(column[row]);
    }
    ++counts[values];
  }
  double entropy = 0;
  for (const auto& [values, count] : counts) {
    const double share = count / static_cast<double>(secret.rows());
    entropy -= share * std::log(share);
  }
  return entropy;
}

}  // namespace leaklab::host
