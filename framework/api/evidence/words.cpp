#include "evidence/words.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace leaklab::host {
namespace {

using namespace std::string_view_literals;

constexpr auto names_of(Evidence::Kind /*type*/) {
  return std::array{""sv, "estimate"sv, "lower bound"sv, "upper bound"sv, "exact"sv};
}
constexpr auto names_of(Evidence::Basis /*type*/) {
  return std::array{""sv, "asymptotic"sv, "finite-sample"sv};
}
constexpr auto names_of(Evidence::Law /*type*/) {
  return std::array{""sv, "source"sv, "table"sv, "population"sv};
}
constexpr auto names_of(Evidence::Unit /*type*/) {
  return std::array{""sv, "row"sv, "person"sv, "window"sv};
}
constexpr auto names_of(Verdict /*type*/) {
  return std::array{"met"sv, "unverified"sv, "not met"sv};
}
constexpr auto names_of(Budget::On /*type*/) { return std::array{"leakage"sv, "distortion"sv}; }

template <class Enum>
std::string_view name_at(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

void add_clause(std::string& text, std::string_view clause) {
  if (!clause.empty()) text.append(text.empty() ? "" : ", ").append(clause);
}

}  // namespace

std::string_view name_of(Evidence::Kind kind) { return name_at(kind); }
std::string_view name_of(Evidence::Basis basis) { return name_at(basis); }
std::string_view name_of(Evidence::Law law) { return name_at(law); }
std::string_view name_of(Evidence::Unit unit) { return name_at(unit); }
std::string_view name_of(Verdict verdict) { return name_at(verdict); }
std::string_view name_of(Budget::On on) { return name_at(on); }

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

template std::optional<Evidence::Kind> named(std::string_view);
template std::optional<Evidence::Basis> named(std::string_view);
template std::optional<Evidence::Law> named(std::string_view);
template std::optional<Evidence::Unit> named(std::string_view);
template std::optional<Verdict> named(std::string_view);
template std::optional<Budget::On> named(std::string_view);

std::string confidence_text(const Evidence& evidence) {
  if (std::isnan(evidence.confidence)) return "";
  if (evidence.confidence == 1) return "with no sampling error";
  std::string text = fmt::format("at {:.10g}% confidence", 100 * evidence.confidence);
  if (evidence.basis == Evidence::Basis::unstated) return text;
  return fmt::format("{} ({})", text, name_of(evidence.basis));
}

std::string conditions_text(const Evidence& evidence) {
  constexpr std::array laws{""sv, "under the source's law"sv, "under the table's own law"sv,
                            "for the population"sv};
  std::string text = confidence_text(evidence);
  add_clause(text, laws.at(static_cast<std::size_t>(evidence.law)));
  if (evidence.unit != Evidence::Unit::unstated) {
    add_clause(text, fmt::format("for one {}", name_of(evidence.unit)));
  }
  return text;
}

std::string evidence_text(const Evidence& evidence) {
  std::string text(name_of(evidence.kind));
  Evidence conditions = evidence;
  // An estimate's interval is blind to bias, and "exact" says all.
  if (evidence.kind == Evidence::Kind::estimate || evidence.kind == Evidence::Kind::exact) {
    conditions.confidence = unknown;
  }
  add_clause(text, conditions_text(conditions));
  return text;
}

std::string judged_rows_text(const Evidence& evidence) {
  if (evidence.law != Evidence::Law::table || evidence.kind <= Evidence::Kind::estimate) return "";
  return "the table is here the rows judged: the sample, or the half that a fit or tuning did not "
         "see. `release` checks all rows too, and may find more";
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
  constexpr std::array relations{"is claimed to be"sv, "is about"sv, "is at least"sv, "="sv,
                                 "is exactly"sv};
  const std::string text =
      fmt::format("epsilon {} {}", relations.at(static_cast<std::size_t>(evidence.kind)), epsilon);
  return delta.empty() ? text : fmt::format("{}, delta = {}", text, delta);
}

}  // namespace leaklab::host
