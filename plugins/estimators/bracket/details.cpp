#include "details.hpp"

#include <fmt/format.h>

#include "certificate/certificate.hpp"
#include "columns/gaps.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::bracket {
namespace {

constexpr std::size_t most_reported_classes = 64;
constexpr double ample_group_rows = 20;

const Evidence exact_for_table{Evidence::Kind::exact, 1, Evidence::Basis::finite_sample,
                               Evidence::Law::table};

double leakage_in(const Listing& listing) {
  double sum = 0;
  for (const Outcome& outcome : listing.outcomes) sum += outcome.probability * outcome.information;
  return sum;
}

// Whole numbers declare no classes, so theirs are those that occur. So is a gap.
double declared_classes(FrameView secret) {
  double count = 1;
  for (std::size_t i = 0; i < secret.columns() && !secret[i].marks_gaps(); ++i) {
    const Frame column = columns::with_its_mark(secret, i);
    const bool has_gap = std::ranges::count(columns::gap_rows(column), true) > 0;
    count *= static_cast<double>(secret[i].categorical()
                                     ? columns::known_levels(secret[i]) + (has_gap ? 1 : 0)
                                     : tally::distinct_rows(column).count);
  }
  return count;
}

std::string class_name(FrameView column, std::size_t row) {
  const ColumnView own = column[0];
  std::string value = own.categorical() ? own.level(own.code(row)) : fmt::format("{}", own[row]);
  if (columns::gap_rows(slice_rows(column, row, 1)).front()) value = LEAKLAB_GAP;
  return fmt::format("class.{}={}", own.name(), value);
}

template <class Term>
std::vector<double> terms_of(const Posteriors& posteriors, std::size_t label, const Term& term) {
  std::vector<double> terms(posteriors.divergences.size());
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = term(posteriors.at(i, label));
  return terms;
}

// As I(S,K;Y) - I(K;Y).
std::optional<Metric> added_by_summation(const Cell& cell, FrameView known, Context& context) {
  const Frame both = side_by_side(known, cell.secret);
  const auto with = list_outcomes({both, cell.data, {}, true}, cell.mechanism, context);
  if (!with) return std::nullopt;
  const auto without = list_outcomes({known, cell.data, {}, true}, cell.mechanism, context);
  if (!without) return std::nullopt;
  const double nats = std::max(leakage_in(*with) - leakage_in(*without), 0.0);
  Metric added{"added",
               nats,
               "nats",
               std::max(nats - without->unlisted, 0.0),
               nats + with->unlisted,
               Interval::bound,
               unknown,
               exact_for_table};
  if (!with->complete || cell.mechanism.has(LEAKLAB_ABILITY_DECODE)) {
    added.evidence.kind = Evidence::Kind::upper_bound;
  }
  return added;
}

Metric added_by_drawing(const Problem& problem, const columns::Groups& classes,
                        const columns::Groups& groups, Context& context) {
  // With nothing to expect, parts stay whole as long as they can.
  const auto [pilot, main] = draw_posteriors(problem, classes, groups, 0, context);
  const double risk = (1 - problem.confidence) / 2;
  return {"added",
          std::max(tally::mean(main.divergences), 0.0),
          "nats",
          main.whole ? end_of(main.divergences, pilot.divergences, {-1, 0, risk}) : 0,
          end_of(main.divergences, pilot.divergences, {1, main.ceiling, risk}),
          Interval::bound,
          unknown,
          {Evidence::Kind::upper_bound, problem.confidence, Evidence::Basis::finite_sample,
           Evidence::Law::table}};
}

}  // namespace

ByClass::ByClass(const Problem& problem, const columns::Groups& classes,
                 const std::optional<Listing>& listed, double own, Context& context)
    : problem_(problem), classes_(classes), listed_(listed), prior_(tally::shares(classes)) {
  if (listed) return;
  drawn_ =
      draw_posteriors(problem, classes, columns::one_group(classes.of_row.size()), own, context);
}

double ByClass::own_leakage(double risk) const {
  if (listed_) return std::max(leakage_in(*listed_), 0.0) + listed_->unlisted;
  return end_of(drawn_.main.divergences, drawn_.pilot.divergences, {1, drawn_.main.ceiling, risk});
}

double ByClass::own_gap(std::size_t label, double risk) const {
  const double prior = prior_[label];
  const double spread = prior * (1 - prior);
  if (listed_) return (listed_->subjects[label].excess + listed_->missing) / spread;
  const auto term = [&](double share) { return std::abs(share - prior) / (2 * spread); };
  return end_of(terms_of(drawn_.main, label, term), terms_of(drawn_.pilot, label, term),
                {1, std::max(term(0), term(1)), risk});
}

void ByClass::report_certificate(const CertificateTerms& terms, const Context& context) const {
  const double risk = 1 - problem_.confidence;
  const double sampling = listed_ ? 0 : certificate::sampling_share * risk;
  const auto sizes = columns::sizes(classes_);
  const std::vector<double> counts(sizes.begin(), sizes.end());
  const double classes = std::max(
      terms.classes ? static_cast<double>(*terms.classes) : declared_classes(problem_.cell.secret),
      static_cast<double>(counts.size()));
  const certificate::Bounds bounds({counts, classes, risk - sampling, terms.budget});
  std::vector<double> gaps(counts.size());
  for (std::size_t label = 0; label < gaps.size(); ++label) {
    gaps[label] = own_gap(label, sampling / 2);
  }
  const double leakage = bounds.leakage(own_leakage(sampling / 2));
  const double gap = bounds.gap(gaps);
  const Evidence evidence{Evidence::Kind::upper_bound, problem_.confidence,
                          Evidence::Basis::finite_sample, Evidence::Law::population};
  context.metric({.name = "certified", .value = leakage, .unit = "nats", .evidence = evidence});
  context.metric({.name = "certified_gap", .value = gap, .evidence = evidence});
  context.metric({.name = "certified_guess",
                  .value = certificate::guessing_gain(leakage, gap, classes),
                  .evidence = evidence});
}

Metric ByClass::of_class(std::size_t label) const {
  const double prior = prior_[label];
  Metric metric{.value = listed_ ? listed_->subjects[label].information / prior : 0,
                .unit = "nats"};
  if (!listed_) {
    // The odds have a mean of 1; taking them off keeps each term positive, and lessens the spread.
    const auto term = [&](double share) {
      return 1 - (share / prior) - tally::entropy_term(share / prior);
    };
    metric = tally::mean_metric("", terms_of(drawn_.main, label, term), "nats");
    metric.low = std::max(metric.low, 0.0);
  }
  metric.value = std::max(metric.value, 0.0);
  metric.evidence = exact_for_table;
  if (!listed_ || !listed_->complete) {
    metric.evidence = {.kind = Evidence::Kind::estimate, .law = Evidence::Law::table};
  } else if (problem_.cell.mechanism.has(LEAKLAB_ABILITY_DECODE)) {
    metric.evidence.kind = Evidence::Kind::upper_bound;
  }
  return metric;
}

void ByClass::report_classes(const Context& context) const {
  std::vector<Metric> metrics;
  for (const std::size_t row : tally::first_rows(classes_)) {
    metrics.push_back(of_class(classes_.of_row[row]));
    metrics.back().name = class_name(problem_.cell.secret, row);
  }
  if (metrics.size() > most_reported_classes) {
    context.note(fmt::format("of the {} classes of {}, the {} most exposed are reported",
                             metrics.size(), problem_.cell.secret[0].name(),
                             most_reported_classes));
    std::ranges::stable_sort(metrics, std::greater{}, &Metric::value);
    metrics.resize(most_reported_classes);
  }
  for (const Metric& metric : metrics) context.metric(metric);
}

void report_known(const Problem& problem, const columns::Groups& classes, FrameView known,
                  Context& context) {
  const columns::Groups groups = tally::distinct_rows(known);
  if (static_cast<double>(groups.count) * ample_group_rows > static_cast<double>(known.rows())) {
    context.warn(fmt::format(
        "the known columns split these {} rows into {} groups, and so nearly identify them: what "
        "they tell, and what the release adds, hold for this table alone. `attack` estimates both "
        "for other people",
        known.rows(), groups.count));
  }
  context.metric({.name = "known",
                  .value = tally::information(classes, groups),
                  .unit = "nats",
                  .evidence = exact_for_table});
  const auto summed = added_by_summation(problem.cell, known, context);
  context.metric(summed ? *summed : added_by_drawing(problem, classes, groups, context));
}

}  // namespace leaklab::bracket
