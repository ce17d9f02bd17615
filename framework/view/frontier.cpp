#include "view/frontier.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "view/text.hpp"

namespace leaklab::host {
namespace {

struct Candidate {
  const Summary* any;
  double leakage = unknown;  // an upper bound if `verified`, or else the largest estimate
  bool verified = false;
  const Summary* utility = nullptr;

  std::optional<double> budget(const char* key) const {
    return as_number(field(any->first_cell().mechanism->parameters, key));
  }
};

// Utilities compare only if one method gave them all: take the one that covers most mechanisms,
// then a bound, then the one that finds most, since estimators that do not fit err low.
std::string utility_method(const Summaries& summaries, const std::string& metric) {
  Summaries giving;
  std::ranges::copy_if(summaries, std::back_inserter(giving),
                       [&](const Summary* one) { return one->metric == metric && one->ok > 0; });
  const auto methods = group_by(giving, [](const Summary& one) { return one.method; });
  const auto best = std::ranges::max_element(methods, {}, [](const Summaries& method) {
    double total = 0;
    for (const Summary* one : method) total += one->mean;
    return std::tuple(method.size(), method.front()->interval == Interval::bound, total);
  });
  return best == methods.end() ? "" : best->front()->method;
}

Candidate candidate_of(const Summaries& mechanism, const std::string& metric,
                       const std::string& method) {
  Candidate candidate{mechanism.front()};
  double bound = unknown;
  for (const Summary* summary : mechanism) {
    if (summary->ok == 0) continue;
    if (summary->metric == metric && summary->method == method) candidate.utility = summary;
    if (summary->metric != "leakage") continue;
    candidate.leakage = std::fmax(candidate.leakage, summary->mean);
    if (summary->interval == Interval::bound) bound = std::fmin(bound, summary->high);
  }
  // Tuning has confirmed its budget with a bound of its own.
  const std::string verdict = candidate.any->verdict();
  const double budget = candidate.budget("max_leakage").value_or(unknown);
  if (verdict == "met") bound = std::fmin(bound, budget);
  if (verdict == "unverified") candidate.leakage = std::fmin(candidate.leakage, budget);
  candidate.verified = !std::isnan(bound);
  if (candidate.verified) candidate.leakage = bound;
  if (verdict == "not met") candidate.leakage = unknown;
  return candidate;
}

void add_row(Table& table, const Summary& place, const std::string& budget, const Candidate* best) {
  auto& row = table.rows.emplace_back(
      std::vector{place.source, std::to_string(place.samples), budget, std::string("none fits")});
  if (best != nullptr) {
    const std::string tuned = best->any->tuned();
    const Summary& shown = best->utility != nullptr ? *best->utility : *best->any;
    row.back() = shown.mechanism + (tuned.empty() ? "" : " " + tuned);
    row.insert(row.end(),
               {short_text(best->leakage), best->verified ? "upper bound" : "unverified",
                best->utility != nullptr ? short_text(shown.mean) : "", shown.first_cell().id});
  }
  row.resize(table.header.size());
}

std::set<double> budgets_of(const std::vector<Candidate>& candidates, const char* key) {
  std::set<double> budgets;
  for (const Candidate& candidate : candidates) {
    if (const auto budget = candidate.budget(key)) budgets.insert(*budget);
  }
  return budgets;
}

void add_leakage_rows(Table& table, const Summary& place, std::vector<Candidate> candidates,
                      const FrontierOptions& options) {
  std::set<double> budgets(options.budgets.begin(), options.budgets.end());
  if (budgets.empty()) budgets = budgets_of(candidates, "max_leakage");
  std::erase_if(candidates, [](const Candidate& one) {
    return one.utility == nullptr || std::isnan(one.leakage);
  });
  if (candidates.empty() || (budgets.empty() && candidates.size() < 2)) return;
  std::ranges::stable_sort(candidates, {}, &Candidate::leakage);
  std::vector<const Candidate*> efficient;
  const double sign = options.lower_is_better ? -1 : 1;
  for (const Candidate& one : candidates) {
    if (efficient.empty() || sign * one.utility->mean > sign * efficient.back()->utility->mean) {
      efficient.push_back(&one);
    }
  }
  if (budgets.empty()) {
    for (const Candidate* one : efficient) add_row(table, place, "", one);
  }
  for (const double budget : budgets) {
    const auto beyond = std::ranges::upper_bound(efficient, budget, {}, &Candidate::leakage);
    add_row(table, place, exact_text(budget),
            beyond == efficient.begin() ? nullptr : *(beyond - 1));
  }
}

void add_distortion_rows(Table& table, const Summary& place,
                         const std::vector<Candidate>& candidates) {
  for (const double budget : budgets_of(candidates, "max_distortion")) {
    const Candidate* best = nullptr;
    for (const Candidate& one : candidates) {
      if (one.budget("max_distortion").value_or(unknown) <= budget && !std::isnan(one.leakage) &&
          (best == nullptr || one.leakage < best->leakage)) {
        best = &one;
      }
    }
    if (best != nullptr) add_row(table, place, exact_text(budget), best);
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
    const auto unverified = [](const auto& row) { return row[5] == "unverified"; };
    if (std::ranges::any_of(table.rows, unverified)) {
      table.notes.emplace_back(
          "unverified: an estimate, which may be too low; only a bound shows a budget met");
    }
    table.compact(2);
  }
  return tables;
}

}  // namespace leaklab::host
