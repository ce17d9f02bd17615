#include "release/rounding.hpp"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "columns/gaps.hpp"

namespace leaklab::host {
namespace {

constexpr double steps_per_noise_scale = 8;
constexpr double steps_per_spread = 30;

double spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  // The squares of equal values hold only the mean's rounding error.
  if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end())
    return std::abs(mean);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

double on_grid(double value, int exponent) {
  const double step = std::pow(10.0, exponent);
  // Adding zero turns -0, whose sign is a digit below the grid, into 0.
  return (std::round(value / step) * step) + 0.0;
}

std::unordered_map<std::string, std::size_t> positions_in(FrameView data) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < data.columns(); ++i) positions.emplace(data[i].name(), i);
  return positions;
}

// The root of the mean square, over the known cells.
double usual_change(const ColumnView& before, const ColumnView& after,
                    const std::vector<bool>& gaps) {
  const std::vector<std::size_t> known = columns::rows_unless(gaps);
  double squares = 0;
  for (const std::size_t row : known) squares += std::pow(after[row] - before[row], 2);
  return std::sqrt(squares / static_cast<double>(known.size()));
}

}  // namespace

Exponents rounding_exponents(FrameView data, FrameView release, const Mechanism& mechanism,
                             Context& context) {
  const auto positions = positions_in(data);
  Exponents exponents;
  for (const ColumnView column : release) {
    auto& exponent = exponents.emplace_back();
    const auto original = positions.find(column.name());
    const bool in_data = original != positions.end();
    if (column.type() != ColumnType::continuous ||
        (in_data && std::ranges::equal(column.values(), data[original->second].values()))) {
      continue;
    }
    double step = 0;
    if (in_data && mechanism.has(LEAKLAB_ABILITY_ADDITIVE)) {
      step = mechanism.noise(original->second, context).scale / steps_per_noise_scale;
    }
    if (step <= 0) step = spread_of(column.values()) / steps_per_spread;
    if (std::isnormal(step)) exponent = static_cast<int>(std::floor(std::log10(step)));
  }
  return exponents;
}

Frame rounded(FrameView release, const Exponents& exponents) {
  Frame file;
  for (std::size_t i = 0; i < release.columns(); ++i) {
    const std::optional<int> exponent = exponents[i];
    if (!exponent) {
      file.borrow(release[i]);
      continue;
    }
    std::ranges::transform(release[i].values(),
                           file.builder().add_like(release[i], release.rows()).begin(),
                           [&](double value) { return on_grid(value, *exponent); });
  }
  return file;
}

void keep_whole(FrameView data, FrameView release, const std::set<std::string>& dates,
                const Mechanism& mechanism, Context& context, Exponents& exponents) {
  const auto positions = positions_in(data);
  for (std::size_t i = 0; i < release.columns(); ++i) {
    const ColumnView column = release[i];
    const auto place = positions.find(column.name());
    if (!exponents[i] || place == positions.end()) continue;
    const ColumnView original = data[place->second];
    if (original.type() != ColumnType::integer) continue;
    const double scale =
        mechanism.has(LEAKLAB_ABILITY_ADDITIVE)
            ? mechanism.noise(place->second, context).scale
            : usual_change(original, column, columns::marked_rows(data, column.name()));
    if (scale >= 1 || dates.contains(column.name()))
      exponents[i] = std::max(exponents[i].value_or(0), 0);
  }
}

}  // namespace leaklab::host
