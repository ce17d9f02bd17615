#include "output_law.hpp"

#include <cmath>

namespace leaklab::dp_audit {

std::array<Curve, 2> output_laws(const ColumnView& output, const Sides& rows) {
  constexpr double most_bins = 200;
  std::vector<double> values;
  std::ranges::copy_if(output.values(), std::back_inserter(values),
                       [](double value) { return std::isfinite(value); });
  if (values.empty()) values.push_back(0);
  const auto ranked = [&](std::size_t rank) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), place, values.end());
    return *place;
  };
  const std::size_t trimmed = values.size() / 2000;
  const double low = ranked(trimmed);
  const double span = std::min(ranked(values.size() - 1 - trimmed) - low, 1e300);
  const bool whole = output.type() != ColumnType::continuous || span < 1e-300;
  const double width = whole ? std::floor(span / most_bins) + 1 : span / most_bins;
  const auto bins = static_cast<std::size_t>(std::round(span / width)) + 1;

  std::array<Curve, 2> curves;
  for (const std::size_t side : {0, 1}) {
    Curve& curve = curves[side];
    curve = {"output_law_" + std::to_string(side), "output", "probability", {}, {}};
    curve.y.resize(bins);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      curve.x.push_back(low + (static_cast<double>(bin) * width));
    }
    for (const std::size_t row : rows[side]) {
      const double bin = std::floor(((output[row] - low) / width) + 0.5);
      if (std::isnan(bin) || bin < 0 || bin >= static_cast<double>(bins)) continue;
      curve.y[static_cast<std::size_t>(bin)] += 1 / static_cast<double>(rows[side].size());
    }
  }
  return curves;
}

}  // namespace leaklab::dp_audit
