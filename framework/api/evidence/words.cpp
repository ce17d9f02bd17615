#include "evidence/words.hpp"

#include <fmt/format.h>

#include <cmath>

namespace leaklab::host {
namespace {

void add_clause(std::string& text, std::string_view clause) {
  if (!clause.empty()) text.append(text.empty() ? "" : ", ").append(clause);
}

// The confidence, with the law and the unit of release.
std::string conditions_text(const Evidence& evidence) {
  constexpr std::array laws{"", "under the source's law", "under the table's own law",
                            "for the population"};
  std::string text = confidence_text(evidence);
  add_clause(text, laws.at(static_cast<std::size_t>(evidence.law)));
  if (evidence.unit != Evidence::Unit::unstated) {
    add_clause(text, fmt::format("for one {}", name_of(evidence.unit)));
  }
  return text;
}

}  // namespace

std::string confidence_text(const Evidence& evidence) {
  if (std::isnan(evidence.confidence)) return "";
  if (evidence.confidence == 1) return "with no sampling error";
  std::string text = fmt::format("at {:.10g}% confidence", 100 * evidence.confidence);
  if (evidence.basis == Evidence::Basis::unstated) return text;
  return fmt::format("{} ({})", text, name_of(evidence.basis));
}

std::string evidence_text(const Evidence& evidence) {
  std::string text(name_of(evidence.kind));
  Evidence conditions = evidence;
  // An estimate's interval promises nothing, and "exact" says all.
  if (evidence.kind == Evidence::Kind::estimate || evidence.kind == Evidence::Kind::exact) {
    conditions.confidence = unknown;
  }
  add_clause(text, conditions_text(conditions));
  return text;
}

std::string judged_rows_text(const Evidence& evidence) {
  if (evidence.law != Evidence::Law::table || evidence.kind <= Evidence::Kind::estimate) return "";
  return "the table is here the rows judged: the sample, or the half that a fit or tuning did not "
         "see. `release` checks all rows too, and may find "
         "more";
}

std::string mean_text(const Evidence& evidence) {
  if (evidence.kind <= Evidence::Kind::estimate) return evidence_text(evidence);
  return "means over the repeats, which bound no one cell; in each cell " + evidence_text(evidence);
}

std::string binned_text(std::string_view about, std::string_view bins) {
  return fmt::format("{}, any number in at most {} bins", about, bins);
}

std::string_view standing_of(const Estimate& figure) {
  return std::isnan(upper_bound_of(figure)) ? name_of(Verdict::unverified)
                                            : name_of(Evidence::Kind::upper_bound);
}

std::string standing_text(const Estimate& figure) {
  return fmt::format("{}: {}", standing_of(figure),
                     std::isnan(upper_bound_of(figure))
                         ? "an estimate, which may be too low; only a bound shows a budget met"
                         : "each by itself holds " + conditions_text(figure.evidence));
}

std::string verdict_text(Verdict verdict, const Evidence& evidence) {
  std::string text(name_of(verdict));
  if (verdict == Verdict::met) add_clause(text, conditions_text(evidence));
  return text;
}

std::string tuning_text(const Tuned& tuned) {
  const Evidence& evidence = tuned.confirmed.evidence;
  const bool of_secret = tuned.budget.on == Budget::On::leakage && !evidence.about.empty();
  const std::string subject =
      fmt::format("{}: the {}{}", name_of(tuned.verdict), name_of(tuned.budget.on),
                  of_secret ? " about " + evidence.about : "");
  if (tuned.verdict != Verdict::met) return subject + " has only an estimate, which may be too low";
  return fmt::format("{} is within its budget {}{}", subject, conditions_text(evidence),
                     evidence.confidence < 1 ? "; that confidence is over all tries" : "");
}

std::string_view refusal_text(Verdict verdict) {
  return verdict == Verdict::not_met ? "is not met" : "cannot be verified";
}

Evidence proof_for(Evidence::Unit unit, std::string about) {
  return {Evidence::Kind::upper_bound,
          1,
          Evidence::Basis::finite_sample,
          Evidence::Law::unstated,
          std::move(about),
          unit};
}

std::string epsilon_text(std::string_view epsilon, std::string_view delta,
                         const Evidence& evidence) {
  constexpr std::array relations{"is claimed to be", "is about", "is at least", "=", "is exactly"};
  const std::string text =
      fmt::format("epsilon {} {}", relations.at(static_cast<std::size_t>(evidence.kind)), epsilon);
  return delta.empty() ? text : fmt::format("{}, delta = {}", text, delta);
}

}  // namespace leaklab::host
