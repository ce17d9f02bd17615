#include "stages/exact_secret.hpp"

#include <fmt/format.h>

#include <cmath>

#include "text/nearest.hpp"
#include "stages/subject.hpp"

namespace leaklab::host {
namespace {

const Use neighbour_estimator{"ksg", {}, {}};

// These keep the warning's cost to about a second, however large the table.
constexpr std::size_t most_estimated_cells = 400'000;
constexpr std::size_t fewest_estimated_rows = 500;
constexpr std::size_t most_estimated_rows = 5000;
constexpr std::size_t most_joint_columns = 32;

// Neighbours read low among many columns, and no column tells more than all do: so the largest of
// the estimates for each column and for all together. Unknown if none can be made.
double largest_estimate(FrameView secret, FrameView release, const std::string& key,
                        const Bench& bench) {
  double largest = unknown;
  const auto include = [&](FrameView part) {
    Recorder ignored{.parent = bench.recorder.parent};
    Context context = Bench{bench.host, ignored, bench.threads}.context(key);
    try {
      const auto estimator = make<Estimator>(neighbour_estimator, context);
      largest = std::fmax(largest, std::max(estimator.estimate(secret, part, context).value, 0.0));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::runtime_error&) {
      return;  // the warning stands without a number
    }
  };
  for (std::size_t i = 0; i < release.columns(); ++i) include(release.slice_columns(i, 1));
  if (release.columns() > 1 && release.columns() <= most_joint_columns) include(release);
  return largest;
}

}  // namespace

void warn_of_exact_secret(const Rows& rows, FrameView release, const std::string& unit,
                          const Bench& bench) {
  const LoadedSource& source = rows.source();
  if (source.population() == nullptr) return;
  const FrameView secret = source.population()->secret;
  const std::vector<std::string> binned = coarsened_columns(secret, source.exact_secret());
  if (binned.empty()) return;
  const FrameView used = release.head(std::clamp(most_estimated_cells / release.columns(),
                                                 fewest_estimated_rows, most_estimated_rows));
  const Frame exact = take_rows(source.exact_secret(), rows.order(used.rows()));
  const double nats = largest_estimate(exact, used, rows.key() + "|exact secret", bench);
  const std::string figure =
      std::isnan(nats) ? "an unknown amount"
                       : fmt::format("an estimated {:.3g} {}, or more", nats * per_nat(unit), unit);
  bench.context("").warn(
      fmt::format("leakage is judged about {}, and no budget covers the exact {}, of which the "
                  "release tells {}",
                  source.subject(secret).about, joined(binned), figure));
}

}  // namespace leaklab::host
