#include "view/frontier.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "evidence/words.hpp"
#include "text/text.hpp"
#include "view/assurance.hpp"
#include "view/candidate.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_named_mechanisms = 3;

// Utilities compare only if one method gave them all: take the one that covers most mechanisms,
// then a bound, then the one that finds most, since estimators that do not fit err low.
std::string utility_method(const Summaries& summaries, const std::string& metric) {
  Summaries giving;
  std::ranges::copy_if(summaries, std::back_inserter(giving),
                       [&](const Summary* one) { return one->metric == metric && one->ok > 0; });
  const auto givers = group_by(giving, [](const Summary& one) { return one.method; });
  const auto best = std::ranges::max_element(givers, {}, [](const Summaries& method) {
    double total = 0;
    for (const Summary* one : method) total += one->mean;
    return std::tuple(method.size(), method.front()->interval == Interval::bound, total);
  });
  return best == givers.end() ? "" : best->front()->method;
}

// A budget that was converted from another unit has more digits than anyone reads.
Table::Item budget_item(double budget) { return {fmt::format("{:.6g}", budget), budget}; }

void add_row(Table& table, const Summary& place, const Table::Item& budget, const Candidate* best) {
  auto& row = table.rows.emplace_back(
      std::vector<Table::Item>{place.source, count_item(place.samples), budget, "none fits"});
  if (best != nullptr) {
    row.back() = best->name();
    row.insert(row.end(), {number_item(best->leakage), std::string(standing_of(best->figure)),
                           number_item(best->utility), best->cell->id});
    table.note(standing_text(best->figure));
    if (best->utility_is_mean) {
      table.note("a bound is that of the cell named; other numbers are means over the repeats");
    }
  }
  row.resize(table.header.size());
}

std::set<double> budgets_of(const std::vector<Candidate>& candidates, Budget::On on) {
  std::set<double> budgets;
  for (const Candidate& candidate : candidates) {
    if (const auto budget = budget_of(*candidate.cell, on)) budgets.insert(*budget);
  }
  return budgets;
}

// Takes out the mechanisms that have no place, and gives a sentence on them.
std::string leave_out_unplaced(std::vector<Candidate>& candidates) {
  std::vector<std::string> names;
  std::erase_if(candidates, [&](const Candidate& one) {
    if (!std::isnan(one.utility) && !std::isnan(one.leakage)) return false;
    names.push_back(one.any->mechanism);
    return true;
  });
  if (names.empty()) return "";
  const std::size_t named = std::min(names.size(), most_named_mechanisms);
  return fmt::format("left out, for want of a leakage or a utility: {}{}",
                     fmt::join(std::span(names).first(named), "; "),
                     named < names.size() ? fmt::format(" and {} more", names.size() - named) : "");
}

void add_leakage_rows(Table& table, const Summary& place, std::vector<Candidate> candidates,
                      const FrontierOptions& options) {
  std::set<double> budgets(options.budgets.begin(), options.budgets.end());
  if (budgets.empty()) budgets = budgets_of(candidates, Budget::On::leakage);
  const std::string left_out = leave_out_unplaced(candidates);
  if (candidates.empty() || (budgets.empty() && candidates.size() < 2)) return;
  std::ranges::stable_sort(candidates, {}, &Candidate::leakage);
  std::vector<const Candidate*> efficient;
  const double sign = options.lower_is_better ? -1 : 1;
  for (const Candidate& one : candidates) {
    if (efficient.empty() || sign * one.utility > sign * efficient.back()->utility) {
      efficient.push_back(&one);
    }
  }
  if (budgets.empty()) {
    for (const Candidate* one : efficient) add_row(table, place, "", one);
  }
  for (const double budget : budgets) {
    const auto beyond = std::ranges::upper_bound(efficient, budget, {}, &Candidate::leakage);
    add_row(table, place, budget_item(budget),
            beyond == efficient.begin() ? nullptr : *(beyond - 1));
    if (beyond != efficient.begin()) continue;
    const Candidate& least = *efficient.front();
    table.note(fmt::format("none fits: on {} the least leakage is {} ({}), of {}", place.source,
                           short_text(least.leakage), standing_of(least.figure), least.name()));
  }
  if (!left_out.empty()) table.note(left_out);
}

void add_distortion_rows(Table& table, const Summary& place,
                         const std::vector<Candidate>& candidates) {
  constexpr auto on = Budget::On::distortion;
  for (const double budget : budgets_of(candidates, on)) {
    const Candidate* best = nullptr;
    for (const Candidate& one : candidates) {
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

std::vector<Table> frontier_tables(const Summaries& summaries, const FrontierOptions& options) {
  const std::string method = utility_method(summaries, options.utility);
  const std::vector<std::string> header{"source",  "samples",  "budget",        "mechanism",
                                        "leakage", "which is", options.utility, "cell"};
  std::vector<Table> tables{
      {"Frontier, the best " + options.utility + " (by " + method + ") for the leakage", header, 4},
      {"Frontier, the least leakage for the distortion", header, 4}};
  for (const Summaries& sample : group_by(summaries, &sample_key)) {
    std::vector<Candidate> candidates;
    for (const Summaries& mechanism : group_by(sample, &mechanism_key)) {
      candidates.push_back(candidate_of(mechanism, options.utility, method));
    }
    add_distortion_rows(tables[1], *sample.front(), candidates);
    add_leakage_rows(tables[0], *sample.front(), std::move(candidates), options);
  }
  for (Table& table : tables) {
    if (!table.rows.empty()) note_secrets(table, summaries);
    table.compact(2);
  }
  return tables;
}

}  // namespace leaklab::host
