#include "view/assurance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "evidence/words.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

// One cell for each repeat of a mechanism: its methods share the tuning.
std::map<std::pair<std::size_t, std::string>, const CellResult*> tunings_of(
    const Summaries& mechanism) {
  std::map<std::pair<std::size_t, std::string>, const CellResult*> cells;
  for (const Summary* summary : mechanism) {
    for (const auto& [cell, row] : summary->repeats) {
      if (cell->tuned) cells.try_emplace({cell->repeat, setting_of(*cell)}, cell);
    }
  }
  return cells;
}

}  // namespace

void note_secrets(Table& table, const Summaries& summaries) {
  std::map<std::string, std::set<std::string>> sources_by_secret;
  for (const Summary* one : summaries) {
    const Evidence& evidence = one->evidence;
    if (evidence.law == Evidence::Law::source || evidence.about.empty()) continue;
    sources_by_secret[evidence.about].insert(one->source);
  }
  for (const Summary* one : summaries) {
    const std::string rows = one->is_information() ? judged_rows_text(one->evidence) : "";
    if (!rows.empty()) table.note(rows);
  }
  for (const auto& [secret, sources] : sources_by_secret) {
    const std::string whose = fmt::format(" of {}", fmt::join(sources, "; "));
    table.note(fmt::format("the secret{}: {}", sources_by_secret.size() > 1 ? whose : "", secret));
  }
}

void note_evidence(Table& table, const Summaries& summaries) {
  for (const Summary* one : summaries) {
    if (!one->is_information() || one->ok == 0) continue;
    if (one->interval != Interval::bound && one->evidence.kind <= Evidence::Kind::estimate)
      continue;
    table.note(one->first_cell().method->label + ": " + evidence_of(*one));
  }
  note_secrets(table, summaries);
}

Table tuning_table(const Summaries& summaries) {
  Table table{"Tuning", {"source", "samples", "mechanism", "tuned", "budget", "upper end"}, 5};
  for (const Summaries& mechanism : group_by(summaries, &mechanism_key)) {
    const auto tunings = tunings_of(mechanism);
    std::map<Verdict, std::size_t> counts;
    CellList cells;
    double highest = unknown;
    for (const auto& [key, cell] : tunings) {
      const Tuned& tuned = *cell->tuned;  // NOLINT(bugprone-unchecked-optional-access): see above
      cells.push_back(cell);
      ++counts[tuned.verdict];
      highest = std::fmax(highest, upper_end_of(tuned.confirmed));
      if (tuned.verdict != Verdict::not_met) table.note(tuning_text(tuned));
    }
    if (cells.empty()) continue;
    const auto [worst, count] = *counts.rbegin();
    const std::string share = fmt::format(" in {} of {} repeats", count, cells.size());
    const Summary& place = *mechanism.front();
    table.rows.push_back(
        {place.source, count_item(place.samples), place.mechanism, settings_of(cells),
         std::string(name_of(worst)) + (count < cells.size() ? share : ""), number_item(highest)});
  }
  table.compact(2);
  return table;
}

}  // namespace leaklab::host
