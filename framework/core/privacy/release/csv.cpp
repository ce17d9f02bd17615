#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "release/release.hpp"
#include "text/text.hpp"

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

std::string number_text(double value, std::optional<int> exponent) {
  if (!exponent) return value == 0 ? "0" : exact_text(value);
  return fmt::format("{:.{}f}", value, std::max(0, -*exponent));
}

}  // namespace

std::vector<std::optional<int>> rounding_exponents(FrameView data, FrameView release,
                                                   const Mechanism& mechanism, Context& context) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < data.columns(); ++i) positions.emplace(data[i].name(), i);
  std::vector<std::optional<int>> exponents;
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

Frame rounded(FrameView release, const std::vector<std::optional<int>>& exponents) {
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

std::string release_csv(FrameView release, const std::vector<std::optional<int>>& exponents) {
  std::string text;
  std::vector<std::vector<std::string>> levels;
  for (const ColumnView column : release) {
    text += csv_text(column.name()) + ',';
    for (std::string& level : levels.emplace_back(column.levels())) level = csv_text(level);
  }
  text.back() = '\n';
  for (std::size_t row = 0; row < release.rows(); ++row) {
    for (std::size_t i = 0; i < release.columns(); ++i) {
      const ColumnView column = release[i];
      text += column.categorical() ? levels[i][column.code(row)]
                                   : number_text(column[row], exponents[i]);
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace leaklab::host
