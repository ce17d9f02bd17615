#include "features.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "information/lines.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostAtoms = 3;

// An indicator, centred and scaled, though a rare level is not blown up to unit variance.
Line softened(const Levels& levels, std::size_t level) {
  const double share = real(levels.counts[level]) / real(levels.rows());
  const double spread = std::max(std::sqrt(share * (1 - share)), 0.25);
  return levels.by_row([&](std::size_t own) { return ((own == level ? 1 : 0) - share) / spread; });
}

void add_number(Features& features, Line scores) {
  features.linear.append(scores);
  for (double& score : scores) score = (square(score) - 1) / std::numbers::sqrt2;
  features.curved.append(scores);
}

// Columns are often combined in their own units, which ranks hide. So the values are an input too,
// unless they are nearly the scores, or outliers leave nothing of them.
std::optional<Line> telling_values(const Variable& column) {
  if (column.normality() > 0.998 || !column.tame()) return std::nullopt;
  Line values = column.values;
  for (double& value : values) value = std::clamp(value, -8.0, 8.0);
  return values;
}

void add_category(Features& features, const Variable& column, const Columns& partners,
                  std::span<const double> training) {
  const Levels& levels = column.levels;
  const bool many = levels.size() > kMostIndicators;
  const std::size_t most = levels.size() == 2 ? 1 : kMostIndicators;
  for (const std::size_t level : common_levels(levels, most, many ? levels.rows() / 50 + 2 : 2)) {
    features.linear.append(softened(levels, level));
  }
  if (!many) return;
  for (Line& line : category_profiles(column, partners, training)) {
    add_number(features, std::move(line));
  }
}

}  // namespace

Features features_of(const Columns& side, const Columns& other, const Links& links,
                     std::span<const double> training) {
  Features features;
  for (const Variable* column : side) {
    if (column->categorical) {
      // Links merges the levels of such a column blindly, so it may miss a partner.
      const Columns partners = links.partners(column, other);
      add_category(features, *column, partners.empty() ? other : partners, training);
      continue;
    }
    add_number(features, column->scores);
    if (const std::optional<Line> values = telling_values(*column)) features.linear.append(*values);
    for (const std::size_t atom : common_levels(column->levels, kMostAtoms, column->rows() / 20)) {
      features.linear.append(softened(column->levels, atom));
    }
    for (Line& line : number_profiles(*column, links.partners(column, other), training)) {
      add_number(features, std::move(line));
    }
  }
  if (features.linear.rows() == 0) features.linear.append(Line(training.size()));
  return features;
}

}  // namespace leaklab::information
