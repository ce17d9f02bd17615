#include "evidence/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace leaklab::host {
namespace {

using EvidenceKind = Evidence::Kind;

// Of several figures that must hold together, the weakest basis.
Evidence::Basis weakest_basis(std::span<const Estimate> figures) {
  return std::ranges::min_element(figures, {},
                                  [](const Estimate& one) { return one.evidence.basis; })
      ->evidence.basis;
}

}  // namespace

Evidence completed(Evidence stated, Interval interval, double high, const Subject& subject,
                   double confidence) {
  EvidenceKind& kind = stated.kind;
  if (kind == EvidenceKind::unstated) {
    kind = interval == Interval::bound ? EvidenceKind::upper_bound : EvidenceKind::estimate;
  }
  if (kind == EvidenceKind::upper_bound && std::isinf(high)) kind = EvidenceKind::lower_bound;
  if (!subject.varies) kind = EvidenceKind::estimate;
  if (kind == EvidenceKind::exact) {
    stated.confidence = 1;
    stated.basis = Evidence::Basis::finite_sample;
  } else if (kind == EvidenceKind::estimate && interval == Interval::none) {
    stated.confidence = unknown;
  } else if (std::isnan(stated.confidence)) {
    stated.confidence = confidence;
  }
  if (stated.law == Evidence::Law::unstated) {
    // A bound that names no law is credited with the lesser claim.
    const Evidence::Law of_rows =
        kind == EvidenceKind::estimate ? Evidence::Law::population : Evidence::Law::table;
    stated.law = subject.table ? of_rows : Evidence::Law::source;
  }
  // A plugin that sees only rows cannot tell that a source's law is the population behind them.
  if (stated.law == Evidence::Law::population && !subject.table) stated.law = Evidence::Law::source;
  if (stated.about.empty()) stated.about = subject.about;
  if (stated.unit == Evidence::Unit::unstated) stated.unit = Evidence::Unit::row;
  return stated;
}

double upper_end_of(const Estimate& figure) {
  return std::isnan(figure.high) ? figure.value : figure.high;
}

double upper_bound_of(const Estimate& figure) {
  const EvidenceKind kind = figure.evidence.kind;
  const bool bounded = kind == EvidenceKind::upper_bound || kind == EvidenceKind::exact;
  return bounded ? upper_end_of(figure) : unknown;
}

Evidence common_evidence(std::span<const Estimate> figures) {
  Evidence common = figures.front().evidence;
  common.basis = weakest_basis(figures);
  for (const Estimate& one : figures) {
    const EvidenceKind kind = one.evidence.kind;
    // What is exact is a bound on either side, and bounds on opposite sides share nothing.
    if (common.kind == EvidenceKind::exact) common.kind = kind;
    if (kind != common.kind && kind != EvidenceKind::exact) common.kind = EvidenceKind::estimate;
    common.confidence = std::fmin(common.confidence, one.evidence.confidence);
  }
  return common;
}

Estimate worst_of(std::span<const Estimate> figures) {
  Estimate worst = *std::ranges::max_element(figures, {}, &upper_end_of);
  worst.evidence = common_evidence(figures);
  return worst;
}

Estimate worst_of(std::span<const Check> checks) {
  std::vector<Estimate> figures;
  figures.reserve(checks.size());
  for (const Check& check : checks) figures.push_back(check.figure);
  return worst_of(std::span<const Estimate>(figures));
}

Estimate tightest_of(std::span<const Estimate> bounds) {
  Estimate tightest = *std::ranges::min_element(bounds, {}, &upper_bound_of);
  if (bounds.size() == 1 || tightest.evidence.kind == EvidenceKind::exact) return tightest;
  double error = 0;
  for (const Estimate& one : bounds) error += 1 - one.evidence.confidence;
  tightest.evidence.confidence = std::max(0.0, 1 - error);
  tightest.evidence.basis = weakest_basis(bounds);
  return tightest;
}

Verdict verdict_on(const Estimate& figure, double limit) {
  if (upper_bound_of(figure) <= limit) return Verdict::met;
  const EvidenceKind kind = figure.evidence.kind;
  const bool by_value = kind == EvidenceKind::lower_bound || kind == EvidenceKind::exact;
  const double least = std::isnan(figure.low) && by_value ? figure.value : figure.low;
  const bool bounded = by_value || kind == EvidenceKind::upper_bound;
  return bounded && least > limit ? Verdict::not_met : Verdict::unverified;
}

double per_nat(const std::string& unit) { return unit == "bits" ? std::numbers::log2e : 1; }

void scale_leakage(Tuned& tuned, double factor) {
  if (tuned.budget.on != Budget::On::leakage) return;
  Estimate& figure = tuned.confirmed;
  for (double* number : {&tuned.budget.limit, &figure.value, &figure.low, &figure.high}) {
    *number *= factor;
  }
}

}  // namespace leaklab::host
