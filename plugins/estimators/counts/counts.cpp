// Information from the table of counts, each distinct row of a side being one category; table.hpp
// has the formulas. One number a side is also tried in coarse bins.
//
// It reads low on numbers, which bins blur, and cannot see what a value that occurs once reveals.
#include <leaklab/plugin.hpp>

#include <algorithm>

#include "information/links.hpp"
#include "information/method.hpp"
#include "table.hpp"

namespace leaklab::information {
namespace {

// The corrections assume independent rows, so in blocks each fold is scored by the others' counts.
Finding from_other_folds(const Levels& a, const Levels& b, double made_up, const Folds& folds) {
  const Levels cells = crossed(a, b);
  Finding found{.method = "counts from other rows", .terms = Terms(a.rows())};
  double flattered = 0;
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Rows others = folds.others(fold);
    const auto counted = [&](const Levels& levels) {
      Line counts(levels.size());
      for (const std::size_t row : others) ++counts[levels.of_row[row]];
      return levels.by_row([&](std::size_t level) { return counts[level]; });
    };
    const Line of_a = counted(a.size() > b.size() ? a : b);
    const Line of_b = counted(a.size() > b.size() ? b : a);
    Terms terms = counted(cells);
    for (std::size_t row = 0; row < terms.size(); ++row) {
      const double share = of_b[row] / real(others.size());
      terms[row] = share > 0 ? std::log((terms[row] / share + made_up) / (of_a[row] + made_up)) : 0;
    }
    for (const std::size_t row : folds.held_out(fold)) found.terms[row] = terms[row];
    flattered += mean(at(terms, others)) / real(folds.count());
  }
  found.regain_ratio(flattered, folds.blocks());
  return found;
}

Finding counted(const Levels& a, const Levels& b, const Folds& folds, Random& random) {
  if (!folds.blocks().empty()) {
    // Rows that are made up, as independence would spread them, keep an empty cell possible.
    std::vector<Finding> smoothings;
    for (const double made_up : {1000.0, 100.0, 10.0, 1.0, 0.1, 0.01}) {
      smoothings.push_back(from_other_folds(a, b, made_up, folds));
    }
    Finding found = choose(smoothings, folds);
    found.shortfall += 0.05 * std::max(found.value(), 0.0);
    return found;
  }
  const bool filled = is_well_filled(a, b);
  const TableEstimate estimate = table_estimate(a, b, random);
  Finding found{.method = filled ? "counts with the Miller-Madow correction"
                                 : "counts with a correction for sparse cells",
                .terms = Terms(a.rows()),
                .noise = estimate.noise};
  if (estimate.dependent) {
    const Levels left = pool_singletons(a);
    const Levels right = pool_singletons(b);
    const Levels cells = crossed(left, right);
    const auto count = [](const Levels& levels, std::size_t row) {
      return real(levels.counts[levels.of_row[row]]);
    };
    for (std::size_t row = 0; row < a.rows(); ++row) {
      found.terms[row] =
          std::log(count(cells, row) * real(a.rows()) / (count(left, row) * count(right, row)));
    }
  }
  const double bias = mean(found.terms) - estimate.value;
  for (double& term : found.terms) term -= bias;
  return found;
}

class Counts : public Method {
 public:
  static constexpr auto name = "counts";
  static constexpr auto summary = "The table of counts, corrected even where it is sparse";

  void declare(Parameters& parameters) {
    options().max_rows = 1'000'000'000;
    options().declare(parameters);
  }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    const Levels a = joint_levels(problem.a);
    const Levels b = joint_levels(problem.b);
    const Folds& folds = *problem.folds;
    const double lonely =
        std::max(singleton_share(a, folds.blocks()), singleton_share(b, folds.blocks()));
    const bool binnable =
        problem.columns() == 2 && std::ranges::any_of(problem.both(), [](const Variable* column) {
          return !column->categorical && coarse_bins(*column).size() < column->levels.size();
        });
    std::vector<Finding> findings;
    if (lonely < 0.5 || !binnable) {
      Finding& whole = findings.emplace_back(counted(a, b, folds, context.random()));
      if (!is_well_filled(a, b)) whole.shortfall += 0.03 * std::max(whole.value(), 0.0);
      if (lonely > 0.1) whole.leave_open("many values occur only once, and tell nothing here");
    }
    // Bins blur, and are worth it only where the whole table is noisy.
    if (binnable && (findings.empty() || findings[0].value() < 10 * findings[0].noise)) {
      Finding coarse =
          counted(coarse_bins(*problem.a[0]), coarse_bins(*problem.b[0]), folds, context.random());
      coarse.method = "counts in coarse bins";
      coarse.shortfall += 0.2 * std::max(coarse.value(), 0.0);
      findings.insert(findings.begin(), std::move(coarse));
    }
    return choose(findings, folds);
  }
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Counts)
