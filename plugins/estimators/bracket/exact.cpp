#include "exact.hpp"

#include <cmath>
#include <numeric>

#include "mixture.hpp"
#include "tally/counts.hpp"

namespace leaklab::bracket {
namespace {

using columns::Groups;
using Outcomes = std::vector<Outcome>;

constexpr double most_products = 0x1p27;
constexpr double most_outcomes = 0x1p22;
constexpr double few_answers = 256;  // up to here, the plain sum is quick and needs no claim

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

Listing counted(const Groups& subjects, const Groups& releases, std::span<const double> weights) {
  const Groups pairs = columns::crossed(subjects, releases);
  const auto joint = tally::shares(pairs, weights);
  const auto of_subject = tally::shares(subjects, weights);
  const auto of_release = tally::shares(releases, weights);
  Listing listing{.outcomes = {}, .subjects = std::vector<OfSubject>(subjects.count)};
  for (const std::size_t row : tally::first_rows(pairs)) {
    const double probability = joint[pairs.of_row[row]];
    const double apart = of_subject[subjects.of_row[row]] * of_release[releases.of_row[row]];
    if (probability == 0) continue;
    listing.outcomes.push_back({std::log(probability / apart), probability});
    listing.subjects[subjects.of_row[row]].add(listing.outcomes.back());
  }
  return listing;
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
  const std::size_t full_draws = (1U << 24) / std::max<std::size_t>(data.columns(), 128);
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

// Densities often repeat: under randomized response all but one are equal.
void exponentiate(std::span<double> logs) {
  double known_log = 0;
  double known = 1;
  for (double& value : logs) {
    if (value != known_log) known = std::exp(known_log = value);
    value = known;
  }
}

// The law of (A, X), as p(a) and p(x|a).
class Cause {
 public:
  Cause(const FiniteLaw& law, const Groups& subjects, const Groups& inputs, const Groups& pairs)
      : prior_(tally::shares(subjects, law.weights)), given_(subjects.count) {
    const auto joint = tally::shares(pairs, law.weights);
    for (const std::size_t row : tally::first_rows(pairs)) {
      const columns::Row subject = subjects.of_row[row];
      const double share = joint[pairs.of_row[row]];
      if (share > 0) links_.push_back({subject, inputs.of_row[row], share / prior_[subject]});
    }
  }

  // Of one release, from its p(y|x) for each input. Neighbours of equal information are joined.
  void add_outcomes(std::span<const double> densities, Listing& listing) {
    std::ranges::fill(given_, 0.0);
    for (auto link = links_.begin(); link != links_.end();) {
      const columns::Row subject = link->subject;
      double sum = 0;
      for (; link != links_.end() && link->subject == subject; ++link) {
        sum += link->share * densities[link->input];
      }
      given_[subject] += sum;
    }
    const double marginal =
        std::transform_reduce(prior_.begin(), prior_.end(), given_.begin(), 0.0);
    for (std::size_t a = 0; a < given_.size();) {
      const std::size_t first = a;
      const double density = given_[a];
      double share = prior_[a];
      for (++a; a < given_.size() && given_[a] == density; ++a) share += prior_[a];
      if (share * density == 0) continue;
      const double information = std::log(density / marginal);
      listing.outcomes.push_back({information, share * density});
      for (std::size_t own = first; own < std::min(a, listing.subjects.size()); ++own) {
        listing.subjects[own].add({information, prior_[own] * density});
      }
    }
  }

  std::size_t subjects() const { return prior_.size(); }

 private:
  struct Link {
    columns::Row subject;
    columns::Row input;
    double share;
  };

  std::vector<double> prior_;
  std::vector<double> given_;  // p(y|a)
  std::vector<Link> links_;
};

// Replaces the outcomes from `first` on by one, with their probability and mean information.
void pool(Outcomes& outcomes, std::size_t first) {
  Outcome pooled;
  for (const Outcome& outcome : std::span(outcomes).subspan(first)) {
    pooled.information += outcome.probability * outcome.information;
    pooled.probability += outcome.probability;
  }
  outcomes.resize(first);
  if (pooled.probability == 0) return;
  outcomes.push_back({pooled.information / pooled.probability, pooled.probability});
}

Listing summed(Cause cause, FrameView inputs, const Mechanism& mechanism, FrameView releases,
               bool mean_only, Context& context) {
  // A mechanism may read all of the inputs at each call, so a block is never smaller than they are.
  const std::size_t rows = inputs.rows();
  const std::size_t step =
      std::clamp<std::size_t>(std::max((1U << 18) / rows, inputs.columns()), 1, releases.rows());
  std::vector<double> block(step * rows);
  Listing listing;
  if (!mean_only) listing.subjects.resize(cause.subjects());
  for (std::size_t first = 0; first < releases.rows(); first += step) {
    context.stop_if_cancelled();
    const std::size_t count = std::min(step, releases.rows() - first);
    mechanism.log_density(inputs, slice_rows(releases, first, count), block, context);
    for (std::size_t i = 0; i < count; ++i) {
      const auto densities = std::span(block).subspan(i * rows, rows);
      exponentiate(densities);
      const std::size_t earlier = listing.outcomes.size();
      cause.add_outcomes(densities, listing);
      if (mean_only) pool(listing.outcomes, earlier);
    }
  }
  return listing;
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
      return counted(subjects, tally::distinct_rows(release), law.weights);
    }
  }
  if (tally::possible_rows(probed) > few_answers) {
    if (auto listing = list_responses(law, mechanism, probed, context)) return listing;
  }
  const Groups inputs = tally::distinct_rows(law.data);
  const Groups pairs = columns::crossed(subjects, inputs);
  const double outcomes_a_release = law.mean_only ? 1 : static_cast<double>(subjects.count);
  const double most = std::min(most_products / static_cast<double>(pairs.count),
                               most_outcomes / outcomes_a_release);
  const double possible = tally::possible_rows(probed);
  const std::optional<Frame> releases =
      possible <= most ? all_rows_like(probed, static_cast<std::size_t>(possible))
                       : repeated_rows(mechanism, law.data, most, context);
  if (!releases) return std::nullopt;

  Listing listing =
      summed({law, subjects, inputs, pairs}, take_rows(law.data, tally::first_rows(inputs)),
             mechanism, *releases, law.mean_only, context);
  double missing = 1;
  for (const Outcome& outcome : listing.outcomes) missing -= outcome.probability;
  if (possible <= most && !(std::abs(missing) < 1e-6)) {
    throw std::runtime_error("the mechanism's probabilities sum to " + std::to_string(1 - missing));
  }
  if (std::isnan(missing) || missing <= -1e-6 || missing >= 1e-4) return std::nullopt;
  // A release adds between nothing and -ln p(a) for each unit of its probability.
  const double rarest = std::ranges::min(tally::shares(subjects, law.weights));
  listing.unlisted = std::abs(missing) * -std::log(std::max(rarest, 1e-300));
  listing.missing = std::abs(missing);
  listing.complete = possible <= most;
  return listing;
}

}  // namespace leaklab::bracket
