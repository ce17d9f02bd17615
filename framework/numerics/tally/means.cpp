#include "tally/means.hpp"

#include <cmath>
#include <numeric>

#include "special/special.hpp"
#include "tally/blocks.hpp"

namespace leaklab::tally {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares / static_cast<double>(values.size() - 1);
}

Metric mean_metric(std::string name, std::span<const double> values, std::string unit,
                   const Blocks& blocks) {
  Metric metric{.name = std::move(name), .value = mean(values), .unit = std::move(unit)};
  const double margin = blocks.empty()
                            ? z95 * std::sqrt(variance(values) / static_cast<double>(values.size()))
                            : mean_error(values, blocks).margin();
  if (values.size() < 2 || !std::isfinite(margin)) return metric;
  metric.low = metric.value - margin;
  metric.high = metric.value + margin;
  metric.interval = Interval::sampling;
  metric.evidence = {.kind = Evidence::Kind::estimate, .basis = Evidence::Basis::asymptotic};
  return metric;
}

Metric share_metric(std::string name, std::span<const double> values, double z,
                    const Blocks& blocks) {
  auto count = static_cast<double>(values.size());
  const double share = mean(values);
  if (!blocks.empty()) {
    // As many independent rows as would have the same error (Korn and Graubard 1998).
    const auto [error, degrees] = mean_error(values, blocks);
    if (degrees <= 0) return {.name = std::move(name), .value = share};
    count = error > 0 ? std::min(count, variance(values) / (error * error)) : degrees + 1;
    z = special::student_quantile(special::normal_cdf(z), std::max(degrees, 1.0));
  }
  const double pull = z * z / count;
  const double centre = (share + pull / 2) / (1 + pull);
  const double margin = std::sqrt(pull * variance(values) + pull * pull / 4) / (1 + pull);
  return {.name = std::move(name),
          .value = share,
          .low = std::clamp(centre - margin, 0.0, share),
          .high = std::clamp(centre + margin, share, 1.0),
          .interval = Interval::sampling,
          .evidence = {.kind = Evidence::Kind::estimate, .basis = Evidence::Basis::asymptotic}};
}

}  // namespace leaklab::tally
