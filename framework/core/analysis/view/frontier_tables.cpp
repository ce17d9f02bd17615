// The frontier as tables: at each budget, the mechanism that keeps most utility.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_named_mechanisms = 3;

// A budget that was converted from another unit has more digits than anyone reads.
Table::Item budget_item(double budget) { return {fmt::format("{:.6g}", budget), budget}; }

void add_row(Table& table, const Frontier& place, const Table::Item& budget,
             const Frontier::Point* best) {
  auto& row = table.rows.emplace_back(
      std::vector<Table::Item>{place.source, count_item(place.samples), budget, "none fits"});
  if (best != nullptr) {
    row.back() = best->name();
    row.insert(row.end(), {number_item(best->leakage), std::string(standing_of(best->figure)),
                           number_item(best->utility), best->cell->id});
    table.note(standing_text(best->figure));
    if (!best->uselessness.empty()) {
      table.note(fmt::format(
          "the I(X;Y) of {} on {} comes with useless reconstruction ({}); rank by another metric",
          best->name(), place.source, best->uselessness));
    }
    if (best->utility_is_mean) {
      table.note("a bound is that of the cell named; other numbers are means over the repeats");
    }
  }
  row.resize(table.header.size());
}

// A sentence on the mechanisms that have no place.
std::string unplaced_text(const Frontier& frontier) {
  std::vector<std::string> names;
  for (const Frontier::Point& one : frontier.points) {
    if (!is_placed(one)) names.push_back(one.mechanism);
  }
  if (names.empty()) return "";
  return "left out, for want of a leakage or a utility: " +
         first_few(names, most_named_mechanisms, "; ");
}

void add_leakage_rows(Table& table, const Frontier& frontier) {
  if (frontier.efficient.empty()) return;
  if (frontier.budgets.empty()) {
    if (std::ranges::count_if(frontier.points, &is_placed) < 2) return;
    for (const std::size_t i : frontier.efficient)
      add_row(table, frontier, "", &frontier.points[i]);
  }
  for (const double budget : frontier.budgets) {
    const Frontier::Point* best = frontier.best_within(budget);
    add_row(table, frontier, budget_item(budget), best);
    if (best != nullptr) continue;
    const Frontier::Point& least = frontier.points[frontier.efficient.front()];
    table.note(fmt::format("none fits: on {} the least leakage is {} ({}), of {}", frontier.source,
                           short_text(least.leakage), standing_of(least.figure), least.name()));
  }
  if (const std::string left_out = unplaced_text(frontier); !left_out.empty()) table.note(left_out);
}

void add_distortion_rows(Table& table, const Frontier& place) {
  constexpr auto on = Budget::On::distortion;
  for (const double budget : budgets_of(place, on)) {
    const Frontier::Point* best = nullptr;
    for (const Frontier::Point& one : place.points) {
      if (budget_of(*one.cell, on).value_or(unknown) <= budget && !std::isnan(one.leakage) &&
          (best == nullptr || one.leakage < best->leakage)) {
        best = &one;
      }
    }
    if (best == nullptr) continue;
    add_row(table, place, budget_item(budget), best);
    const auto& tuned = best->cell->tuned;
    if (tuned && tuned->budget.on == on && tuned->verdict == Verdict::met) continue;
    table.note(
        fmt::format("the distortion of {} is {}", best->name(), name_of(Verdict::unverified)));
  }
}

}  // namespace

std::vector<Table> frontier_tables(const std::vector<Frontier>& frontiers,
                                   const Summaries& summaries) {
  if (frontiers.empty()) return {};
  const std::string& metric = frontiers.front().metric;
  const std::string& method = frontiers.front().method;
  const std::vector<std::string> header{"source",  "samples",  "budget", "mechanism",
                                        "leakage", "which is", metric,   "cell"};
  std::vector<Table> tables{
      {"Frontier, the best " + metric + " (by " + method + ") for the leakage", header, 4},
      {"Frontier, the least leakage for the distortion", header, 4}};
  for (const Frontier& frontier : frontiers) {
    add_distortion_rows(tables[1], frontier);
    add_leakage_rows(tables[0], frontier);
  }
  for (Table& table : tables) {
    if (!table.rows.empty()) note_secrets(table, summaries);
    table.compact(2);
  }
  return tables;
}

}  // namespace leaklab::host
