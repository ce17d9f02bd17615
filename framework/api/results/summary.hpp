// Sums up repeats, and groups the summaries.
#pragma once

#include <leaklab/compare.hpp>

#include <functional>

#include "results/results.hpp"

namespace leaklab::host {

// What tuning found, such as "sigma=0.6989"; "" if it found nothing.
std::string setting_of(const CellResult& cell);

// The same, or their range where they differ. Their mean would be a setting that no cell ran.
std::string settings_of(const CellList& cells);

// The limit that the spec set for a mechanism: in its tuning, or as a parameter of its own.
std::optional<double> budget_of(const CellResult& cell, Budget::On on);

// The label with all parameters but what tuning found: equal for one setup in any two files.
std::string identity_of(const Setup& setup);

// What a spec with no mechanism runs: Y = X.
inline bool is_identity(const Setup& mechanism) {
  return mechanism.label == "none" && mechanism.parameters.empty();
}

// Without one nothing is released, and "leakage" is just the information between two sides.
bool has_mechanism(const CellList& cells);

// The warnings in the message of a row that has a number; "" if there are none.
std::string warnings_of(const Row& row);

inline constexpr auto near_zero_note = "~ consistent with 0";

// Items of a table, each with its text; those of what is unknown are empty.
inline Table::Item number_item(double value) { return {short_text(value), value}; }
inline Table::Item seconds_item(double value) { return {seconds_text(value), value}; }
inline Table::Item count_item(std::size_t count) {
  return {std::to_string(count), static_cast<double>(count)};
}
Table::Item interval_item(double low, double high);

// What its mean is worth, in words.
std::string evidence_of(const Summary& summary);

// In the order of the cells.
std::vector<Summary> summarise(const CellList& cells);

// Groups of summaries that agree in `key`, in the order of their first members.
using Summaries = std::vector<const Summary*>;
using SummaryKey = std::function<std::string(const Summary&)>;
std::vector<Summaries> group_by(const Summaries& summaries, const SummaryKey& key);

template <class Keep>
Summaries those(const Summaries& all, const Keep& keep) {
  Summaries kept;
  std::ranges::copy_if(all, std::back_inserter(kept),
                       [&](const Summary* one) { return keep(*one); });
  return kept;
}

// Keys for group_by(): a source at one size, and that with one mechanism.
std::string sample_key(const Summary& summary);
std::string mechanism_key(const Summary& summary);

}  // namespace leaklab::host
