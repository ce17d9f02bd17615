#include "stages/subject.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_set>

#include "tally/counts.hpp"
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
  return place && judged.categorical() &&
         has_more_values_than(exact[*place], columns::known_levels(judged));
}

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
    Context context = bench.context(key, ignored);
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

Subject subject_of_table(FrameView secret, FrameView exact) {
  std::vector<std::string> parts;
  for (const ColumnView column : columns::without_marks(secret)) {
    parts.push_back(is_coarsened(column, exact)
                        ? fmt::format("{} in {} bins", column.name(), columns::known_levels(column))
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
  for (const ColumnView column : columns::without_marks(secret)) {
    if (!has_more_values_than(column, 1)) return column.name();
  }
  return std::nullopt;
}

std::string constant_secret_text(FrameView secret) {
  const auto name = constant_column(secret);
  return name ? fmt::format("the secret does not vary in these rows (column \"{}\")", *name) : "";
}

double entropy_of(FrameView secret) {
  for (const ColumnView column : secret) {
    if (column.type() == ColumnType::continuous) return unknown;
  }
  return tally::entropy(tally::shares(tally::distinct_rows(secret)));
}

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
  const auto known = columns::rows_unless(columns::gap_rows(exact, source.gaps()));
  const double nats = largest_estimate(columns::table_of_rows(exact, known), take_rows(used, known),
                                       rows.key() + "|exact secret", bench);
  const std::string figure =
      std::isnan(nats) ? "an unknown amount"
                       : fmt::format("an estimated {:.3g} {}, or more", nats * per_nat(unit), unit);
  bench.context("").warn(
      fmt::format("leakage is judged about {}, and no budget covers the exact {}, of which the "
                  "release tells {}",
                  source.subject(secret).about, joined(binned), figure));
}

}  // namespace leaklab::host
