// Reads evidence and the outcome of tuning out of what format version 1 kept.
#include "evidence/words.hpp"
#include "store/store.hpp"

namespace leaklab::host {
namespace {

// Version 1 confirmed up to four settings, each with an error of 5%.
constexpr double confidence_over_tries = 0.8;

Subject subject_from(const Fields& source) {
  Subject subject{field(source, "secret"), field(source, "use") == "table"};
  // The names are kept as a TOML list.
  std::erase_if(subject.about, [](char c) { return c == '[' || c == ']' || c == '"'; });
  if (const std::string& bins = field(source, "secret_bins"); !bins.empty()) {
    subject.about = binned_text(subject.about, bins);
  }
  return subject;
}

std::optional<Tuned> tuned_from(const Fields& mechanism, const Subject& subject) {
  const auto column = std::ranges::find(mechanism, "tuned", &Fields::value_type::first);
  const auto verdict = named<Verdict>(field(mechanism, "budget"));
  if (column == mechanism.end() || column == mechanism.begin() || !verdict) return std::nullopt;
  // The budget stands just before, and a parameter of the mechanism may have the other's name.
  const auto& [key, limit] = *std::prev(column);
  Tuned tuned{{key == "max_leakage" ? Budget::On::leakage : Budget::On::distortion,
               as_number(limit).value_or(unknown)},
              *verdict};
  if (*verdict == Verdict::met) {
    // The bound itself was not kept, but it was within the limit.
    tuned.confirmed.high = tuned.budget.limit;
    tuned.confirmed.evidence =
        completed({}, Interval::bound, tuned.budget.limit, subject, confidence_over_tries);
  }
  return tuned;
}

}  // namespace

void add_version_one_evidence(CellResult& cell) {
  const Subject subject = subject_from(cell.source->parameters);
  const double confidence =
      as_number(field(cell.method->parameters, "confidence")).value_or(usual_confidence);
  for (Row& row : cell.rows) add_evidence(row, subject, confidence);
  cell.tuned = tuned_from(cell.mechanism->parameters, subject);
}

}  // namespace leaklab::host
