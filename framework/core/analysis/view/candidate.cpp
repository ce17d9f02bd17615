#include "view/candidate.hpp"

#include <array>
#include <cmath>

namespace leaklab::host {
namespace {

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

}  // namespace

std::string Candidate::name() const {
  const std::string setting = setting_of(*cell);
  return any->mechanism + (setting.empty() ? "" : " " + setting);
}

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

}  // namespace leaklab::host
