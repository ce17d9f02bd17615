// The frontier: at each budget, the mechanism that keeps most utility.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_named_mechanisms = 3;

// One cell that `release` can take, and what that leaks.
struct Candidate {
  const Summary* any = nullptr;
  const CellResult* cell = nullptr;
  Estimate figure{};         // what stands behind `leakage`
  double leakage = unknown;  // an upper bound, or else the largest estimate
  double utility = unknown;
  bool utility_is_mean = false;  // over several repeats
  std::string uselessness{};     // what shows that its I(X;Y) is of no use, if anything does

  // With the cell's own tuned setting.
  std::string name() const {
    const std::string setting = setting_of(*cell);
    return any->mechanism + (setting.empty() ? "" : " " + setting);
  }
};

using Repeat = std::pair<const CellResult*, const Row*>;

// Tuning gives each repeat another mechanism, so only the cells of one setting count together.
std::vector<Repeat> repeats_like(const CellResult& chosen, const Summary& summary) {
  std::vector<Repeat> repeats;
  for (const auto& [cell, row] : summary.repeats) {
    const bool same = cell->repeat == chosen.repeat && setting_of(*cell) == setting_of(chosen);
    if (row->status == Status::ok && (same || !chosen.tuned)) repeats.emplace_back(cell, row);
  }
  return repeats;
}

double mean_value(const std::vector<Repeat>& repeats) {
  double sum = 0;
  for (const auto& [cell, row] : repeats) sum += row->value;
  return repeats.empty() ? unknown : sum / static_cast<double>(repeats.size());
}

// The first repeat that gave a number, of the utility if there is one. No number chooses it.
const CellResult& first_usable(const Summaries& mechanism, const Summary* utility) {
  for (const Summary* summary : utility == nullptr ? mechanism : Summaries{utility}) {
    for (const auto& [cell, row] : summary->repeats) {
      if (row->status == Status::ok) return *cell;
    }
  }
  return mechanism.front()->first_cell();
}

void consider_estimate(Candidate& candidate, double estimate) {
  if (std::isnan(estimate) || estimate <= candidate.leakage) return;
  candidate.leakage = estimate;
  candidate.figure = {.value = estimate, .evidence = {Evidence::Kind::estimate}};
}

// A bound is of one fit, so it is never averaged, and the candidate becomes the cell that has it.
void find_leakage(Candidate& candidate, const Summaries& mechanism) {
  std::vector<Estimate> bounds;
  CellList bounded;
  for (const Summary* summary : mechanism) {
    const auto repeats = repeats_like(*candidate.cell, *summary);
    if (summary->metric != "leakage" || repeats.empty()) continue;
    consider_estimate(candidate, mean_value(repeats));
    const auto& [cell, row] = repeats.front();
    if (std::isnan(upper_bound_of(row->figure()))) continue;
    bounds.push_back(row->figure());
    bounded.push_back(cell);
  }
  if (bounds.empty()) return;
  candidate.figure = tightest_of(bounds);
  candidate.leakage = upper_bound_of(candidate.figure);
  candidate.cell = bounded[std::ranges::min_element(bounds, {}, &upper_bound_of) - bounds.begin()];
}

// I(X;Y) counts a digit that nobody wants as much as any other. By `reconstruction` if the results
// have it, and else by `fidelity`: under a tenth of the way from a blind guess to the data.
std::string uselessness_of(const Summaries& mechanism) {
  constexpr double least_share = 0.1;
  const auto mean_of = [&](const std::string& metric) {
    const auto found = std::ranges::find_if(
        mechanism, [&](const Summary* one) { return one->metric == metric && one->ok > 0; });
    return found == mechanism.end() ? unknown : (*found)->mean;
  };
  std::vector<std::string> figures;
  for (const std::string metric : {"relative_squared", "error_rate"}) {
    const double error = mean_of(metric);
    const double blind = mean_of("baseline_" + metric);
    if (std::isnan(error) || !(blind > 0)) continue;
    if (error < (1 - least_share) * blind) return "";
    figures.push_back(fmt::format("{} is {}, and {} with no release", metric, short_text(error),
                                  short_text(blind)));
  }
  const double resemblance = mean_of("resemblance");
  if (figures.empty() && resemblance < least_share) {
    figures.push_back("resemblance is " + short_text(resemblance));
  }
  return joined(figures, "; ");
}

// From all summaries of one mechanism. Utility is `metric` by `method`.
Candidate candidate_of(const Summaries& mechanism, const std::string& metric,
                       const std::string& method) {
  const auto giving = std::ranges::find_if(mechanism, [&](const Summary* one) {
    return one->metric == metric && one->method == method && one->ok > 0;
  });
  const Summary* utility = giving == mechanism.end() ? nullptr : *giving;
  Candidate candidate{mechanism.front(), &first_usable(mechanism, utility)};
  if (utility != nullptr) {
    const auto repeats = repeats_like(*candidate.cell, *utility);
    candidate.utility = mean_value(repeats);
    candidate.utility_is_mean = repeats.size() > 1;
    if (metric == "utility") candidate.uselessness = uselessness_of(mechanism);
  }
  const std::optional<Tuned>& tuned = candidate.cell->tuned;
  if (tuned && tuned->budget.on == Budget::On::leakage) {
    // Version 1 kept no figure but the limit, so a method may have a tighter bound.
    if (std::isnan(tuned->confirmed.value)) find_leakage(candidate, mechanism);
    if (upper_bound_of(candidate.figure) < upper_bound_of(tuned->confirmed)) {
      candidate.figure = tightest_of(std::array{candidate.figure, tuned->confirmed});
      return candidate;
    }
    if (tuned->verdict == Verdict::met) {
      candidate.figure = tuned->confirmed;
      candidate.leakage = upper_bound_of(tuned->confirmed);
      return candidate;
    }
    consider_estimate(candidate, tuned->confirmed.value);
  }
  find_leakage(candidate, mechanism);
  return candidate;
}

// Utilities compare only if one method gave them all: take the one that covers most mechanisms,
// then a bound, then the one that finds most, since estimators that do not fit err low.
std::string utility_method(const Summaries& summaries, const std::string& metric) {
  const Summaries giving =
      those(summaries, [&](const Summary& one) { return one.metric == metric && one.ok > 0; });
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
  return "left out, for want of a leakage or a utility: " +
         first_few(names, most_named_mechanisms, "; ");
}

void add_leakage_rows(Table& table, const Summary& place, std::vector<Candidate> candidates,
                      const CompareRequest& request) {
  std::set<double> budgets(request.budgets.begin(), request.budgets.end());
  if (budgets.empty()) budgets = budgets_of(candidates, Budget::On::leakage);
  const std::string left_out = leave_out_unplaced(candidates);
  if (candidates.empty() || (budgets.empty() && candidates.size() < 2)) return;
  std::ranges::stable_sort(candidates, {}, &Candidate::leakage);
  std::vector<const Candidate*> efficient;
  const double sign = request.loss ? -1 : 1;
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

std::vector<Table> frontier_tables(const Summaries& summaries, const CompareRequest& request) {
  const std::string metric = request.loss.value_or(request.utility.value_or("utility"));
  const std::string method = utility_method(summaries, metric);
  const std::vector<std::string> header{"source",  "samples",  "budget", "mechanism",
                                        "leakage", "which is", metric,   "cell"};
  std::vector<Table> tables{
      {"Frontier, the best " + metric + " (by " + method + ") for the leakage", header, 4},
      {"Frontier, the least leakage for the distortion", header, 4}};
  for (const Summaries& sample : group_by(summaries, &sample_key)) {
    std::vector<Candidate> candidates;
    for (const Summaries& mechanism : group_by(sample, &mechanism_key)) {
      candidates.push_back(candidate_of(mechanism, metric, method));
    }
    add_distortion_rows(tables[1], *sample.front(), candidates);
    add_leakage_rows(tables[0], *sample.front(), std::move(candidates), request);
  }
  for (Table& table : tables) {
    if (!table.rows.empty()) note_secrets(table, summaries);
    table.compact(2);
  }
  return tables;
}

}  // namespace leaklab::host
