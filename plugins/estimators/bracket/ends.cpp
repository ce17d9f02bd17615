#include "ends.hpp"

#include "tally/counts.hpp"

namespace leaklab::bracket {
namespace {

using columns::Groups;

constexpr std::size_t fewest_sampled_rows = 32;
constexpr std::size_t most_classes = 1024;

Evidence::Law law_of(const Problem& problem) {
  return problem.finite ? Evidence::Law::table : Evidence::Law::source;
}

void report_tail(std::vector<Outcome> outcomes, const Evidence& evidence, const Context& context) {
  std::ranges::sort(outcomes, std::greater{}, &Outcome::information);
  for (const auto& [name, share] :
       {std::pair{"person_p95", 0.05}, {"person_p99", 0.01}, {"person_max", 0.0}}) {
    std::size_t rank = 0;
    for (double above = 0; rank + 1 < outcomes.size(); ++rank) {
      above += outcomes[rank].probability;
      if (above > share) break;
    }
    context.metric(
        {.name = name, .value = outcomes[rank].information, .unit = "nats", .evidence = evidence});
  }
}

// Of one release for each row.
void report_tail(const Problem& problem, const Terms& terms, const Context& context) {
  std::vector<Outcome> outcomes(std::min(problem.cell.secret.rows(), terms.personal.size()));
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    outcomes[i] = {terms.personal[i], 1 / static_cast<double>(outcomes.size())};
  }
  report_tail(std::move(outcomes), {.kind = Evidence::Kind::estimate, .law = law_of(problem)},
              context);
}

Estimate summed(const Problem& problem, const Listing& listing, Quantity quantity,
                const Context& context) {
  double sum = 0;
  for (const Outcome& outcome : listing.outcomes) sum += outcome.probability * outcome.information;
  const Evidence exact{Evidence::Kind::exact, 1, Evidence::Basis::finite_sample, law_of(problem)};
  if (quantity == Quantity::leakage) {
    // A release too rare to move the sum may still be the one that tells most.
    const Evidence found{.kind = Evidence::Kind::estimate, .law = exact.law};
    report_tail(listing.outcomes, listing.complete ? exact : found, context);
  }
  constexpr double rounding = 1e-10;
  Estimate estimate{.value = std::max(sum, 0.0),
                    .low = std::max(sum - rounding, 0.0),
                    .high = sum + listing.unlisted + rounding,
                    .interval = Interval::bound,
                    .evidence = exact};
  // What is decoded from a code may tell less than the code.
  if (listing.unlisted > rounding || problem.cell.mechanism.has(LEAKLAB_ABILITY_DECODE)) {
    estimate.evidence.kind = Evidence::Kind::upper_bound;
  }
  return estimate;
}

// What is known beforehand: H(X), or I(S;X), which is at most H(S); and the sizes of the alphabets.
double known_limit(const Problem& problem, Quantity quantity, Context& context) {
  const Cell& cell = problem.cell;
  double limit =
      std::log(std::min({tally::possible_rows(cell.subject(quantity)),
                         tally::possible_rows(cell.data), tally::possible_rows(cell.release)}));
  if (problem.finite) {
    limit = std::min(limit, tally::information(tally::distinct_rows(cell.subject(quantity)),
                                               tally::distinct_rows(cell.data)));
  } else if (quantity == Quantity::leakage && cell.source.has(LEAKLAB_ABILITY_INFORMATION)) {
    limit = std::min(limit, cell.source.information(context));
  } else if (cell.source.has(LEAKLAB_ABILITY_DISCRETE_LAW)) {
    const Atoms law = cell.source.atoms(context);
    const auto shares = tally::shares(tally::distinct_rows(law.data), law.probability);
    limit = std::min(limit, tally::entropy(shares));
  }
  return limit;
}

Draws draws_for_utility(const Problem& problem, Context& context) {
  const auto pair = [&](const Draws& draws) { return utility_terms(problem, draws, context); };
  return draw_enough(problem, columns::one_group(problem.cell.data.rows()), pair, context);
}

Ends utility(const Problem& problem, Context& context) {
  return ends_of(utility_terms(problem, draws_for_utility(problem, context), context),
                 problem.confidence);
}

Terms terms_of_classes(const Problem& problem, const Groups& classes, Context& context) {
  if (classes.count == 1) {
    const std::vector<double> zeros(std::max<std::size_t>(classes.of_row.size(), 2));
    return {.lower = zeros, .upper = zeros, .personal = zeros};
  }
  const auto pair = [&](const Draws& draws) { return class_terms(problem, draws, classes); };
  return pair(draw_enough(problem, classes, pair, context));
}

Ends leakage_of_classes(const Problem& problem, const Groups& classes, Context& context) {
  const FrameView secret = problem.cell.secret;
  Terms terms = terms_of_classes(problem, classes, context);
  report_tail(problem, terms, context);
  if (problem.finite) return ends_of(terms, problem.confidence);
  const auto rows = static_cast<double>(secret.rows());
  const auto seen = static_cast<double>(classes.count);
  // Whole numbers declare no alphabet, so one more is always possible.
  const double possible = tally::all_categorical(secret) ? tally::possible_rows(secret) : seen + 1;
  // Secrets that no row has are about as likely as one row, all together, and may be given away.
  if (possible > seen) terms.ceiling = std::log(rows * (possible - seen));
  Ends ends = ends_of(terms, problem.confidence);
  // The entropy of a sample falls short of its law's by at most this (Paninski 2003).
  ends.upper.slack += std::log1p((possible - 1) / rows);
  return ends;
}

Ends leakage_by_redrawing(const Problem& problem, Context& context) {
  const Draws draws = draws_for_utility(problem, context);
  const Terms terms = utility_terms(problem, draws, context);
  const Levels levels = conditional_terms(problem, draws, terms, context);
  report_tail(problem, levels.rough, context);
  return ends_of(levels.rough, problem.confidence) + ends_of(levels.correction, problem.confidence);
}

// Bins of the secret leak no more than the secret, and the secret no more than the data.
Ends leakage_loosely(const Problem& problem, Context& context) {
  context.note(
      "the secret has too many values to average over, so the bounds are loose: from the leakage "
      "of its bins up to the utility. Cut it into categories (secret_bins) for a tight bracket");
  const FrameView secret = problem.cell.secret;
  const Groups bins = stratify(secret, columns::one_group(secret.rows()),
                               std::clamp<std::size_t>(secret.rows() / 200, 2, 32));
  const Ends of_bins = ends_of(terms_of_classes(problem, bins, context), problem.confidence);
  return {of_bins.lower, utility(problem, context).upper};
}

Ends leakage(const Problem& problem, Context& context) {
  if (const auto classes = secret_classes(problem.cell.secret)) {
    return leakage_of_classes(problem, *classes, context);
  }
  if (!problem.finite && problem.cell.source.has(LEAKLAB_ABILITY_DRAW_GIVEN)) {
    return leakage_by_redrawing(problem, context);
  }
  return leakage_loosely(problem, context);
}

Estimate within_limit(const Ends& ends, double limit, const Context& context) {
  constexpr double rounding = 1e-6;  // densities are summed in single precision
  constexpr double wide_gap = 0.1;
  const auto clamped = [&](double nats) { return std::clamp(nats, 0.0, limit); };
  const double lower = clamped(ends.lower.mean);
  const double upper = clamped(ends.upper.mean);
  Estimate estimate{(lower + upper) / 2, clamped(ends.lower.mean - ends.lower.margin() - rounding),
                    clamped(ends.upper.mean + ends.upper.margin() + rounding), Interval::bound};
  if (std::isinf(upper)) {
    context.warn(
        "no finite upper bound: some releases could have come from no other row, so the "
        "information may be infinite. The value is only a lower bound");
    estimate.value = lower;
    estimate.side = Side::lower;
  } else if (upper - lower > wide_gap) {
    context.warn("the bracket is wide, and the value is only its middle: read low and high");
  }
  estimate.low = std::min(estimate.low, estimate.value);
  estimate.high = std::max(estimate.high, estimate.value);
  return estimate;
}

}  // namespace

std::optional<Listing> listed(const Problem& problem, Quantity quantity, Context& context) {
  const Cell& cell = problem.cell;
  Atoms atoms;
  FiniteLaw law{cell.subject(quantity), cell.data};
  if (!problem.finite) {
    if (!cell.source.has(LEAKLAB_ABILITY_DISCRETE_LAW)) return std::nullopt;
    atoms = cell.source.atoms(context);
    law = {quantity == Quantity::leakage ? atoms.secret : atoms.data, atoms.data,
           atoms.probability};
  }
  law.mean_only = quantity != Quantity::leakage;  // only leakage has a tail to report
  return list_outcomes(law, cell.mechanism, context);
}

std::optional<Groups> secret_classes(FrameView secret) {
  for (const ColumnView column : secret) {
    if (column.type() == ColumnType::continuous) return std::nullopt;
  }
  Groups classes = tally::distinct_rows(secret);
  if (classes.count > most_classes) return std::nullopt;
  if (!tally::all_categorical(secret) && classes.count * 10 > secret.rows()) return std::nullopt;
  return classes;
}

Estimate bracket_of(const Problem& problem, const std::optional<Listing>& listing,
                    Quantity quantity, Context& context) {
  if (listing) return summed(problem, *listing, quantity, context);
  if (!problem.finite && problem.cell.data.rows() < fewest_sampled_rows) {
    throw Skipped("a bracket needs at least " + std::to_string(fewest_sampled_rows) + " rows");
  }
  const Ends ends =
      quantity == Quantity::leakage ? leakage(problem, context) : utility(problem, context);
  Estimate estimate = within_limit(ends, known_limit(problem, quantity, context), context);
  estimate.evidence = {
      std::isinf(estimate.high) ? Evidence::Kind::lower_bound : Evidence::Kind::upper_bound,
      problem.confidence, std::min(ends.lower.basis, ends.upper.basis), law_of(problem)};
  if (!problem.finite && !context.blocks().empty()) {
    context.warn("a bracket needs independent draws, so on a series this is only an estimate");
    return {.value = estimate.value, .evidence = {Evidence::Kind::estimate}};
  }
  return estimate;
}

}  // namespace leaklab::bracket
