#include "exact.hpp"

#include <cmath>

#include "mixture.hpp"
#include "tally/counts.hpp"

namespace leaklab::bracket {
namespace {

using columns::Groups;
using Outcomes = std::vector<Outcome>;

constexpr double most_products = 0x1p27;
constexpr double most_outcomes = 0x1p22;

bool equal(FrameView first, FrameView second) {
  for (std::size_t column = 0; column < first.columns(); ++column) {
    if (!std::ranges::equal(first[column].values(), second[column].values())) return false;
  }
  return true;
}

// A log density of 0 alone is no proof: uniform noise of width 1 has it too.
bool is_certain(const Mechanism& mechanism, FrameView data, FrameView release, Context& context) {
  const auto is_zero = [](double log_density) { return std::abs(log_density) < 1e-12; };
  return equal(release, apply_quietly(mechanism, data, context)) &&
         std::ranges::all_of(paired_densities(mechanism, data, release, context), is_zero);
}

Outcomes counted(const Groups& subjects, const Groups& releases, std::span<const double> weights) {
  const Groups pairs = columns::crossed(subjects, releases);
  const auto joint = tally::shares(pairs, weights);
  const auto of_subject = tally::shares(subjects, weights);
  const auto of_release = tally::shares(releases, weights);
  Outcomes outcomes;
  for (const std::size_t row : tally::first_rows(pairs)) {
    const double probability = joint[pairs.of_row[row]];
    const double apart = of_subject[subjects.of_row[row]] * of_release[releases.of_row[row]];
    if (probability > 0) outcomes.push_back({std::log(probability / apart), probability});
  }
  return outcomes;
}

// Every combination of the categories of `shape`.
Frame all_rows_like(FrameView shape, std::size_t count) {
  Frame all;
  std::size_t period = 1;
  for (const ColumnView column : shape) {
    const auto codes = all.builder().add_like(column, count);
    for (std::size_t row = 0; row < count; ++row) {
      codes[row] = static_cast<double>(row / period % column.level_count());
    }
    period *= column.level_count();
  }
  return all;
}

// The different rows among many releases, if there are few. Noise on real numbers never repeats.
std::optional<Frame> repeated_rows(const Mechanism& mechanism, FrameView data, double most,
                                   Context& context) {
  constexpr std::size_t trial_draws = 1U << 12;
  constexpr std::size_t full_draws = 1U << 17;
  std::optional<Frame> found;
  for (const std::size_t count : {trial_draws, std::max(full_draws, data.rows())}) {
    std::vector<std::size_t> rows(count);
    for (std::size_t i = 0; i < count; ++i) rows[i] = i % data.rows();
    const Frame release = apply_quietly(mechanism, take_rows(data, rows), context);
    const Groups equal = tally::distinct_rows(release);
    if (static_cast<double>(equal.count) > most || 2 * equal.count > count) return std::nullopt;
    found = take_rows(release, tally::first_rows(equal));
  }
  return found;
}

Outcomes summed(const FiniteLaw& law, const Groups& subjects, const Groups& pairs,
                const Mechanism& mechanism, FrameView releases, Context& context) {
  const auto rows = tally::first_rows(pairs);
  const Frame data = take_rows(law.data, rows);
  const auto weights = tally::shares(pairs, law.weights);
  const auto prior = tally::shares(subjects, law.weights);

  const std::size_t step = std::clamp<std::size_t>((1U << 18) / rows.size(), 1, releases.rows());
  std::vector<double> block(step * rows.size());
  Outcomes outcomes;
  for (std::size_t first = 0; first < releases.rows(); first += step) {
    context.stop_if_cancelled();
    const std::size_t count = std::min(step, releases.rows() - first);
    mechanism.log_density(data, slice_rows(releases, first, count), block, context);
    for (std::size_t i = 0; i < count; ++i) {
      std::vector<double> joint(subjects.count);
      for (std::size_t j = 0; j < rows.size(); ++j) {
        joint[subjects.of_row[rows[j]]] += weights[j] * std::exp(block[i * rows.size() + j]);
      }
      const double marginal = std::accumulate(joint.begin(), joint.end(), 0.0);
      for (std::size_t a = 0; a < joint.size(); ++a) {
        if (joint[a] != 0) outcomes.push_back({std::log(joint[a] / marginal / prior[a]), joint[a]});
      }
    }
  }
  return outcomes;
}

}  // namespace

std::optional<Listing> list_outcomes(const FiniteLaw& law, const Mechanism& mechanism,
                                     Context& context) {
  const Groups subjects = tally::distinct_rows(law.subject);
  const FrameView probe = law.data.head(64);
  const Frame probed = apply_quietly(mechanism, probe, context);
  if (is_certain(mechanism, probe, probed, context)) {
    const Frame release = apply_quietly(mechanism, law.data, context);
    if (is_certain(mechanism, law.data, release, context)) {
      return Listing{counted(subjects, tally::distinct_rows(release), law.weights)};
    }
  }
  const Groups pairs = columns::crossed(subjects, tally::distinct_rows(law.data));
  const double most = std::min(most_products / static_cast<double>(pairs.count),
                               most_outcomes / static_cast<double>(subjects.count));
  const double possible = tally::possible_rows(probed);
  const std::optional<Frame> releases =
      possible <= most ? all_rows_like(probed, static_cast<std::size_t>(possible))
                       : repeated_rows(mechanism, law.data, most, context);
  if (!releases) return std::nullopt;

  Listing listing{summed(law, subjects, pairs, mechanism, *releases, context)};
  double missing = 1;
  for (const Outcome& outcome : listing.outcomes) missing -= outcome.probability;
  if (possible <= most && !(std::abs(missing) < 1e-6)) {
    throw std::runtime_error("the mechanism's probabilities sum to " + std::to_string(1 - missing));
  }
  if (std::isnan(missing) || missing <= -1e-6 || missing >= 1e-4) return std::nullopt;
  // A release adds between nothing and -ln p(a) for each unit of its probability.
  const double rarest = std::ranges::min(tally::shares(subjects, law.weights));
  listing.unlisted = std::abs(missing) * -std::log(std::max(rarest, 1e-300));
  listing.complete = possible <= most;
  return listing;
}

}  // namespace leaklab::bracket
