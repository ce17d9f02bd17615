#include "terms.hpp"

#include "backstop.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::bracket {
namespace {

constexpr std::size_t pilot_draws = 2048;
constexpr double table_draws = 0x1p17;  // noise is redrawn until a small table has given this many
constexpr double usual_densities = 0x1p29;

std::size_t affordable_draws(const Problem& problem, std::size_t strata) {
  const auto rows = static_cast<double>(problem.cell.data.rows());
  // A draw costs memory for each column of the data, and a density time for each of the release.
  const double width = std::max({1.0, static_cast<double>(problem.cell.data.columns()) / 128,
                                 static_cast<double>(problem.cell.release.columns()) / 16});
  const double wanted =
      problem.finite ? std::max(rows, table_draws / width * problem.effort) : rows;
  const double densities = std::max(usual_densities / width, rows * first_strata) * problem.effort;
  const double affordable = std::max<double>(densities / static_cast<double>(strata), pilot_draws);
  return static_cast<std::size_t>(std::min(wanted, affordable));
}

// Goes through the rows in random order, again and again if need be.
Draws draw(const Problem& problem, const Mixture& mixture, std::size_t count, Context& context) {
  const Cell& cell = problem.cell;
  Draws draws;
  while (draws.origins.size() < count) {
    const auto order = context.random().permutation(cell.data.rows());
    draws.origins.insert(draws.origins.end(), order.begin(), order.end());
  }
  draws.origins.resize(count);
  draws.release = problem.finite
                      ? apply_quietly(cell.mechanism, take_rows(cell.data, draws.origins), context)
                      : take_rows(cell.release, draws.origins);
  draws.batch = std::clamp<std::size_t>(count / (count <= pilot_draws ? 16 : 64), 1, 512);
  draws.strata = mixture.strata();
  draws.sums.resize(count);
  for_each_task((count - 1) / draws.batch + 1, context, [&](std::size_t index, Context& part) {
    const std::size_t first = index * draws.batch;
    const std::size_t size = std::min(draws.batch, count - first);
    const Frame release = slice_rows(draws.release, first, size);
    std::ranges::copy(mixture.sums({std::span(draws.origins).subspan(first, size), release}, part),
                      &draws.sums[first]);
  });
  return draws;
}

// The gap falls about as 1 / strata, while fewer draws can be afforded.
bool more_strata_would_help(const Problem& problem, const Terms& pilot, std::size_t strata) {
  constexpr double negligible_gap = 2e-4;
  const double gap = tally::mean(pilot.upper) - tally::mean(pilot.lower);
  const std::size_t next_draws = affordable_draws(problem, 4 * strata);
  const std::size_t rows = problem.cell.data.rows();
  if (std::isinf(gap) || next_draws < std::min(rows, 4 * pilot_draws)) return false;
  const double spread = std::sqrt(tally::variance(pilot.upper));
  const double error = spread / std::sqrt(static_cast<double>(next_draws));
  return gap > std::max(negligible_gap, (next_draws < rows ? 3 : 1) * error);
}

// ln of `odds` after giving `doubt` of the posterior back to the prior.
double hedged(double odds, double doubt) { return std::log(doubt + (1 - doubt) * odds); }

// Any posterior that does not know the origin gives a lower bound (Barber and Agakov 2003). Where
// few rows could have made y it is too sure of itself, and 0 under bounded noise, so it is hedged.
double best_doubt(std::span<const double> odds, double least) {
  double best = least;
  double best_total = -infinity;
  for (const double doubt : {least, 1e-3, 1e-2, 0.05, 0.2, 0.5, 0.9, 1.0}) {
    if (doubt < least) continue;
    double total = 0;
    for (const double ratio : odds) total += hedged(ratio, doubt);
    if (total < best_total) break;  // it is concave in the doubt
    best = doubt;
    best_total = total;
  }
  return best;
}

}  // namespace

Ends ends_of(const Terms& terms, double confidence) {
  const double risk = (1 - confidence) / 2;
  const Flank below{-1, terms.floor, risk};
  const Flank above{1, terms.ceiling, risk};
  if (terms.pilot) {
    return {betting_end(terms.lower, *terms.pilot, below),
            betting_end(terms.upper, *terms.pilot, above)};
  }
  return {score_end(terms.lower, terms.batch, below), score_end(terms.upper, terms.batch, above)};
}

Ends operator+(const Ends& first, const Ends& second) {
  return {first.lower + second.lower, first.upper + second.upper};
}

Draws draw_enough(const Problem& problem, const columns::Groups& classes, const Pairing& pair,
                  Context& context) {
  for (std::size_t strata = std::max(first_strata, 2 * classes.count);; strata *= 4) {
    const Mixture mixture(problem.cell.mechanism, problem.cell.data, classes, strata);
    const std::size_t count = affordable_draws(problem, mixture.strata());
    const auto pilot_terms = [&] {
      return pair(draw(problem, mixture, std::min(count, pilot_draws), context));
    };
    if (problem.finite && mixture.exact()) {
      const Terms pilot = pilot_terms();
      Draws draws = draw(problem, mixture, count, context);
      draws.pilot = Pilot{tally::mean(pilot.upper), tally::variance(pilot.upper)};
      return draws;
    }
    if (mixture.strata() == strata && strata < problem.cell.data.rows() &&
        more_strata_would_help(problem, pilot_terms(), strata)) {
      continue;
    }
    return draw(problem, mixture, count, context);
  }
}

Terms utility_terms(const Problem& problem, const Draws& draws, Context& context) {
  const std::size_t rows = problem.cell.data.rows();
  std::optional<Backstop> backstop;
  if (!problem.finite) backstop.emplace(problem.cell, draws.release, draws.sums, context);
  // A lower term falls below -t with probability at most e^-t, since e^-term has a mean of at
  // most 1.
  Terms terms{.batch = draws.batch,
              .floor = -log_of(draws.sums.size()),
              .ceiling = log_of(rows),
              .pilot = draws.pilot};
  for (std::size_t i = 0; i < draws.sums.size(); ++i) {
    const Sums& sums = draws.sums[i];
    // A table's law holds the origin itself, which keeps the sum above 0.
    const double too_low =
        backstop ? backstop->log_average(sums.without_origin, rows - 1, draws.release, i)
                 : log_add(sums.without_origin, sums.own) - log_of(rows);
    terms.lower.push_back(sums.own - sums.with_origin + log_of(rows));
    terms.upper.push_back(sums.own - too_low);
  }
  if (draws.pilot) {
    // So raising the terms to the floor adds at most e^floor to their expectation.
    const double added = std::exp(terms.floor);
    for (double& term : terms.lower) term = std::max(term, terms.floor) - added;
    terms.floor -= added;
  }
  return terms;
}

Terms class_terms(const Problem& problem, const Draws& draws, const columns::Groups& classes) {
  const std::vector<double> prior = tally::shares(classes);
  Terms terms{
      .batch = draws.batch, .ceiling = -std::log(std::ranges::min(prior)), .pilot = draws.pilot};
  std::vector<double> odds;  // posterior over prior
  for (std::size_t i = 0; i < draws.sums.size(); ++i) {
    const Sums& sums = draws.sums[i];
    const double share = prior[classes.of_row[draws.origins[i]]];
    const double alike = problem.finite ? sums.class_blind : sums.class_without_origin;
    const double all = problem.finite ? sums.blind : sums.without_origin;
    odds.push_back(std::isinf(all) ? 1 : std::exp(alike - all) / share);
    terms.personal.push_back(sums.class_with_origin - sums.with_origin - std::log(share));
  }
  const double doubt = best_doubt(odds, 1 / static_cast<double>(odds.size()));
  if (!draws.pilot) terms.floor = std::log(doubt);
  for (std::size_t i = 0; i < odds.size(); ++i) {
    // In a table the origin's class is known to follow the posterior, so it is averaged out: same
    // expectation, far less variance. In a sample that would hide the error of the rows' own law.
    const double upper = problem.finite ? draws.sums[i].divergence : terms.personal[i];
    terms.upper.push_back(upper);
    terms.lower.push_back(draws.pilot ? upper : upper - terms.personal[i] + hedged(odds[i], doubt));
  }
  return terms;
}

}  // namespace leaklab::bracket
