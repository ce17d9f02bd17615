#include "jobs/assessment_tables.hpp"

#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

Table::Item share_item(double share) {
  return {std::isnan(share) ? "" : fmt::format("{:.4f}", share), share};
}

std::vector<Table::Item> attack_row(const std::string& risk, const Assessment::Attack& attack) {
  const std::string range =
      std::isnan(attack.low) ? "" : fmt::format("{:.4f} to {:.4f}", attack.low, attack.high);
  return {spoken_name(risk),
          attack.name,
          share_item(attack.members_hit),
          share_item(attack.control_hit),
          share_item(attack.value),
          range};
}

Table table_of_attacks(std::string title, std::string attack) {
  return {std::move(title),
          {"risk", std::move(attack), "members hit", "control hit", "beyond", "interval"},
          2};
}

// By more than five times the spread of two such counts.
bool has_many_copies(const Assessment& assessment) {
  const auto rows = static_cast<double>(assessment.original_rows);
  const double found = assessment.copies.near * rows;
  const double expected = assessment.copies.near_by_chance * rows;
  const double sizes = std::max(1.0, static_cast<double>(assessment.released_rows) / rows);
  return found - expected > 5 * std::sqrt(found + (sizes * expected) + 1);
}

}  // namespace

std::string spoken_name(std::string name) {
  replace_all(name, "_", " ");
  return name;
}

std::string finding_text(const Assessment& assessment) {
  if (assessment.control_rows == 0) {
    return std::string("With no control, no risk is judged.") +
           (has_many_copies(assessment)
                ? " But the release has far more near copies than a fresh sample would."
                : "");
  }
  std::vector<std::string> found;
  for (const auto& [name, risk] : assessment.risks()) {
    if (risk->found()) found.push_back(spoken_name(name));
  }
  if (found.empty()) return "These attacks found no risk. That is no proof of privacy.";
  return "RISK FOUND: " + joined(found) + ".";
}

Table risk_table(const Assessment& assessment) {
  const bool controlled = assessment.control_rows > 0;
  Table table = table_of_attacks(
      controlled ? "Risk beyond the control's, from 0 to 1" : "Hits, those by chance included",
      "best attack");
  for (const auto& [name, risk] : assessment.risks()) {
    if (risk->attacks.empty()) {
      table.note(spoken_name(name) + " is not judged: " + risk->unjudged);
      continue;
    }
    Assessment::Attack best = risk->attacks.front();
    best.high = risk->figure.high;
    table.rows.push_back(attack_row(name, best));
  }
  if (controlled) {
    Evidence together = assessment.membership.figure.evidence;
    together.confidence = assessment.confidence;
    table.note(fmt::format("each is an {} for these attacks; the intervals hold together {}",
                           name_of(together.kind), confidence_text(together)));
  } else {
    table.header.resize(3);
    for (auto& row : table.rows) row.resize(3);
    table.note("an attack also hits people who were never in the table, so these are no risks");
  }
  return table;
}

Table attack_table(const Assessment& assessment) {
  Table table = table_of_attacks("Every attack", "attack");
  for (const auto& [name, risk] : assessment.risks()) {
    for (const Assessment::Attack& attack : risk->attacks)
      table.rows.push_back(attack_row(name, attack));
  }
  return table;
}

Table copies_table(const Assessment& assessment) {
  const Assessment::Copies& copies = assessment.copies;
  return {"Share of real rows with a copy in the release",
          {"copy", "original", assessment.control_rows > 0 ? "control" : "by chance, roughly"},
          1,
          {{"exact", share_item(copies.exact), share_item(copies.exact_by_chance)},
           {"three times as near as any other person", share_item(copies.near),
            share_item(copies.near_by_chance)}}};
}

Table exposed_table(const Assessment& assessment) {
  Table table{"Most exposed rows of the original",
              {"row", "attack", "nearest released row", "distance", "chance"},
              2};
  const std::size_t width = assessment.control_rows > 0 ? 5 : 4;
  table.header.resize(width);
  for (const Assessment::Exposed& one : assessment.exposed) {
    table.rows.push_back(
        {std::to_string(one.row), one.attack + (one.column.empty() ? "" : " of " + one.column),
         std::to_string(one.released_row), share_item(one.distance), share_item(one.chance)});
    table.rows.back().resize(width);
  }
  table.note("rows count from 1, without the header; a distance of 0 is an exact copy");
  if (!assessment.membership.found()) table.note("some rows lead such a list by chance alone");
  return table;
}

Table fidelity_table(const std::vector<Metric>& metrics, const std::string& prefix) {
  Table table{"Fidelity", {"metric", "release", "two real halves"}};
  for (const Metric& metric : metrics) {
    if (!metric.name.starts_with(prefix)) continue;
    const std::string name = metric.name.substr(prefix.size());
    if (name.starts_with("halves_")) continue;
    const auto halves = std::ranges::find(metrics, prefix + "halves_" + name, &Metric::name);
    table.rows.push_back({name, share_item(metric.value),
                          share_item(halves == metrics.end() ? unknown : halves->value)});
  }
  table.note("one_way and two_way are the mean total variation of columns and of pairs");
  return table;
}

std::vector<std::string> caveats_of(const Assessment& assessment) {
  std::vector<std::string> caveats{
      "Another attacker may do better, above all one who can rerun the method that made the "
      "release.",
      "What the release tells of members and outsiders alike counts as no risk here.",
      "A leak of a few rows is too small to show in a share: look at the most exposed rows."};
  caveats.emplace_back(
      assessment.control_rows > 0
          ? "All rests on the control: other people, drawn as the original's were, with one row "
            "each, whom the release never saw."
          : "To judge risk, set some rows aside at random before the release is made, and give "
            "them as the ‹control›.");
  return caveats;
}

}  // namespace leaklab::host
