#include "neural/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "columns/order.hpp"
#include "columns/transform.hpp"

namespace leaklab::neural {
namespace {

// In units of the largest value, so that no sum overflows or underflows.
NumberCoding standardising(std::size_t column, std::span<const double> values) {
  double unit = 0;
  for (const double value : values) unit = std::max(unit, std::abs(value));
  const auto rows = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) mean += value / unit / rows;
  double variance = 0;
  for (const double value : values) variance += std::pow(value / unit - mean, 2) / rows;
  return {column, mean * unit,
          std::max(std::sqrt(variance) * unit, std::numeric_limits<double>::min())};
}

std::vector<std::uint32_t> levels_by_frequency(const ColumnView& column) {
  std::vector<std::size_t> counts(column.level_count());
  for (std::size_t row = 0; row < column.values().size(); ++row) ++counts.at(column.code(row));
  std::vector<std::uint32_t> levels(counts.size());
  std::iota(levels.begin(), levels.end(), 0U);
  std::erase_if(levels, [&](std::uint32_t level) { return counts[level] == 0; });
  std::ranges::stable_sort(levels, std::greater{}, [&](std::size_t i) { return counts[i]; });
  return levels;
}

// Quantiles in which a value weighs the root of its count, so that one common value, such as a
// zero, leaves knots for the others.
std::vector<double> knots_of(std::span<const double> values, std::size_t stretches) {
  const std::vector<double> ascending = columns::sorted(values).values;
  double total = 0;
  columns::for_each_run(ascending, [&](std::size_t first, std::size_t last) {
    total += std::sqrt(static_cast<double>(last - first));
  });
  const double step = total / static_cast<double>(stretches);
  std::vector<double> knots;
  double since_knot = step;
  columns::for_each_run(ascending, [&](std::size_t first, std::size_t last) {
    since_knot += std::sqrt(static_cast<double>(last - first));
    if (since_knot < step && last < ascending.size()) return;
    knots.push_back(ascending[first]);
    since_knot = 0;
  });
  return knots;
}

}  // namespace

void Encoding::add_ramps(FrameView frame, std::size_t count) {
  for (const NumberCoding& number : std::vector(numbers)) {
    const std::vector<double> knots = knots_of(frame[number.column].values(), count);
    for (std::size_t i = 1; i < knots.size() && knots.size() > 2; ++i) {
      const double half = knots[i] / 2 - knots[i - 1] / 2;
      if (half > 0 && std::isfinite(2 * half)) {
        numbers.push_back({number.column, knots[i - 1] + half, 2 * half, 0.5});
      }
    }
  }
}

Encoding Encoding::learn(FrameView frame, bool standardise) {
  Encoding encoding;
  for (std::size_t index = 0; index < frame.columns(); ++index) {
    const ColumnView column = frame[index];
    if (columns::is_constant(column.values())) continue;
    if (column.categorical()) {
      encoding.categories.push_back({index, levels_by_frequency(column)});
    } else {
      encoding.numbers.push_back(standardise ? standardising(index, column.values())
                                             : NumberCoding{.column = index});
    }
  }
  return encoding;
}

std::size_t Encoding::width() const {
  std::size_t units = numbers.size();
  for (const CategoryCoding& coding : categories) units += coding.indicators();
  return units;
}

Features Encoding::apply(FrameView frame) const {
  const std::size_t rows = frame.rows();
  if (rows > std::numeric_limits<Row>::max()) throw std::length_error("too many rows");
  Features features{width(), numbers.size(), categories.size(),
                    std::vector<float>(rows * numbers.size()),
                    std::vector<std::uint32_t>(rows * categories.size())};

  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto [column, centre, spread, limit] = numbers[i];
    const auto values = frame[column].values();
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = 2 * ((values[row] / 2 - centre / 2) / spread);
      features.values[row * numbers.size() + i] =
          static_cast<float>(std::clamp(value, -limit, limit));
    }
  }

  auto first_unit = static_cast<std::uint32_t>(numbers.size());
  for (std::size_t i = 0; i < categories.size(); ++i) {
    const CategoryCoding& coding = categories[i];
    const ColumnView column = frame[coding.column];
    const auto units = static_cast<std::uint32_t>(coding.indicators());
    std::vector<std::uint32_t> unit_of(column.level_count(), first_unit + units - 1);
    for (std::uint32_t rank = 0; rank < units; ++rank) {
      if (coding.levels[rank] < unit_of.size()) unit_of[coding.levels[rank]] = first_unit + rank;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      features.lit[row * categories.size() + i] = unit_of.at(column.code(row));
    }
    first_unit += units;
  }
  return features;
}

}  // namespace leaklab::neural
