// The frontier: what each mechanism leaks and keeps, and which of them a budget can choose.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

using Candidate = Frontier::Point;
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
  Candidate candidate{mechanism.front()->mechanism, &first_usable(mechanism, utility)};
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

bool misses_its_budget(const Candidate& one) {
  const std::optional<Tuned>& tuned = one.cell->tuned;
  return (tuned && tuned->verdict == Verdict::not_met) ||
         one.leakage > budget_of(*one.cell, Budget::On::leakage).value_or(unknown);
}

void count_tuned_repeats(Candidate& one, const Summaries& mechanism) {
  std::set<std::size_t> tuned;
  std::set<std::size_t> missed;
  for (const Summary* summary : mechanism) {
    for (const auto& [cell, row] : summary->repeats) {
      const std::optional<Tuned>& tuning = cell->tuned;
      if (!tuning) continue;
      tuned.insert(cell->repeat);
      if (tuning->verdict == Verdict::not_met) missed.insert(cell->repeat);
    }
  }
  one.tuned_repeats = tuned.size();
  one.missed_repeats = missed.size();
}

std::vector<std::size_t> efficient_of(const Frontier& frontier) {
  const std::vector<Candidate>& points = frontier.points;
  std::vector<std::size_t> placed;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (is_placed(points[i])) placed.push_back(i);
  }
  std::ranges::stable_sort(placed, {}, [&](std::size_t i) { return points[i].leakage; });
  const double sign = frontier.lower_is_better ? -1 : 1;
  std::vector<std::size_t> efficient;
  for (const std::size_t i : placed) {
    if (efficient.empty() || sign * points[i].utility > sign * points[efficient.back()].utility) {
      efficient.push_back(i);
    }
  }
  return efficient;
}

}  // namespace

bool is_placed(const Frontier::Point& point) {
  return !std::isnan(point.utility) && !std::isnan(point.leakage);
}

std::set<double> budgets_of(const Frontier& frontier, Budget::On on) {
  std::set<double> budgets;
  for (const Candidate& one : frontier.points) {
    if (const auto budget = budget_of(*one.cell, on)) budgets.insert(*budget);
  }
  return budgets;
}

std::vector<Frontier> frontiers_of(const Summaries& summaries, const CompareRequest& request) {
  const std::string metric = request.loss.value_or(request.utility.value_or("utility"));
  const std::string method = utility_method(summaries, metric);
  std::vector<Frontier> frontiers;
  for (const Summaries& sample : group_by(summaries, &sample_key)) {
    Frontier& frontier = frontiers.emplace_back(Frontier{
        sample.front()->source, sample.front()->samples, metric, method, request.loss.has_value()});
    for (const Summaries& mechanism : group_by(sample, &mechanism_key)) {
      Candidate& one = frontier.points.emplace_back(candidate_of(mechanism, metric, method));
      one.missed_budget = misses_its_budget(one);
      count_tuned_repeats(one, mechanism);
    }
    frontier.efficient = efficient_of(frontier);
    std::set<double> budgets(request.budgets.begin(), request.budgets.end());
    if (budgets.empty()) budgets = budgets_of(frontier, Budget::On::leakage);
    frontier.budgets.assign(budgets.begin(), budgets.end());
  }
  return frontiers;
}

}  // namespace leaklab::host
