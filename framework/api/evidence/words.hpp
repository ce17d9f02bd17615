// The one place that puts evidence into words. No other code writes "met", "upper bound" or
// "epsilon =", and none reads them back but the store, through `named`.
#pragma once

#include <leaklab/release.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "evidence/evidence.hpp"

namespace leaklab::host {

// As `export` and the result file spell the values of each type; "" for what is unstated.
constexpr auto names_of(Evidence::Kind /*type*/) {
  return std::array{"", "estimate", "lower bound", "upper bound", "exact"};
}
constexpr auto names_of(Evidence::Basis /*type*/) {
  return std::array{"", "asymptotic", "finite-sample"};
}
constexpr auto names_of(Evidence::Law /*type*/) {
  return std::array{"", "source", "table", "population"};
}
constexpr auto names_of(Evidence::Unit /*type*/) {
  return std::array{"", "row", "person", "window"};
}
constexpr auto names_of(Verdict /*type*/) { return std::array{"met", "unverified", "not met"}; }
constexpr auto names_of(Budget::On /*type*/) { return std::array{"leakage", "distortion"}; }

template <class Enum>
std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

// "at 95% confidence (asymptotic)"; "with no sampling error".
std::string confidence_text(const Evidence& evidence);

// "upper bound, at 95% confidence (asymptotic), under the table's own law, for one row".
std::string evidence_text(const Evidence& evidence);

// Which rows a stored bound on a table speaks of; "" for other evidence.
std::string judged_rows_text(const Evidence& evidence);

// What a mean over several repeats is worth, whose cells each have this evidence.
std::string mean_text(const Evidence& evidence);

// A secret of which only its source's setting shows that it may be in bins.
std::string binned_text(std::string_view about, std::string_view bins);

// What a figure is worth beside a budget: "upper bound" or "unverified".
std::string_view standing_of(const Estimate& figure);

// What that word means for this figure.
std::string standing_text(const Estimate& figure);

// The verdict, and if it is "met", on what conditions.
std::string verdict_text(Verdict verdict, const Evidence& evidence);

// The verdict of a tuning that found a setting, with all that it rests on.
std::string tuning_text(const Tuned& tuned);

// The verb of a refusal: "is not met" or "cannot be verified".
std::string_view refusal_text(Verdict verdict);

// The evidence of a claim of differential privacy, which is proved and holds under any law.
Evidence proof_for(Evidence::Unit unit, std::string about);

// "epsilon = 1, delta = 0" for an upper bound, "epsilon is at least 0.9" for a lower one, and so
// on. The numbers come spelled, since a ledger's are decimals; `delta` may be empty.
std::string epsilon_text(std::string_view epsilon, std::string_view delta,
                         const Evidence& evidence);

// Wording that results and the messages of a job share.

// "0.0100 to 0.0200", or the value where there is no interval; each number times `scale`.
std::string range_text(const Estimate& figure, double scale = 1);

// "500 rows", "40 people".
std::string units_text(std::size_t count, Evidence::Unit unit);

// "0.0100 to 0.0200 nats on all 500 rows". `earlier` says that unseen rows are another file's.
std::string check_text(const Check& check, const std::string& unit, bool earlier = false);

std::string unverifiable_text(const std::string& reason);

// "k: 10"; "auc: 0.8100 (lower bound)". Information is given in `unit`.
std::string metric_text(const Metric& metric, const std::string& unit);

// "out.h5: 20 cells, 5 already done, 15 to run".
std::string plan_text(const RunPlan& plan);

// "3/20 cells", or the stage alone.
std::string progress_text(const Progress& progress);

}  // namespace leaklab::host
