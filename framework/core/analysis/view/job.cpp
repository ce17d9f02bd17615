#include <leaklab/error.hpp>

#include <algorithm>

#include "store/side_by_side.hpp"
#include "text/nearest.hpp"
#include "view/comparison.hpp"
#include "view/differences.hpp"

namespace leaklab::host {
namespace {

constexpr double default_tolerance = 0.001;

void require_metric(const CellList& cells, const std::string& metric) {
  std::vector<std::string> names;
  for (const CellResult* cell : cells) {
    for (const Row& row : cell->rows) {
      if (row.name == metric) return;
      if (std::ranges::count(names, row.name) == 0) names.push_back(row.name);
    }
  }
  throw BadInput("the results have no metric \"" + metric + "\"; " + nearest_of(metric, names));
}

void check(const CompareRequest& asked) {
  need(!(asked.utility && asked.loss), "give ‹utility› or ‹loss›, not both");
  need(!(asked.against && asked.baseline), "give ‹against› or ‹baseline›, not both");
  const bool ranks = asked.utility || asked.loss || !asked.budgets.empty();
  need((!asked.against && !asked.baseline) || (!ranks && asked.by.empty() && !asked.every_row),
       "‹against› and ‹baseline› take only ‹where› beside them");
  need(!ranks || asked.by.empty() || std::ranges::count(asked.by, "mechanism") > 0,
       "‹by› shows the frontier only if its columns include mechanism");
  need(!asked.spread || (asked.by.empty() && !asked.every_row && !asked.against && !asked.baseline),
       "‹spread› does not go with ‹by›, ‹long›, ‹against› or ‹baseline›");
  need(!asked.tolerance || (asked.baseline && *asked.tolerance >= 0),
       "‹tolerance› goes with ‹baseline›, and must be 0 or more nats");
}

}  // namespace

Comparison compare(Results results, const CompareRequest& request) {
  check(request);
  for (const CellResult& cell : results.cells) {
    need(cell.source && cell.mechanism && cell.method,
         "a cell needs a source, a mechanism and a method");
  }
  keep_where(results.cells, request.where);
  need(!results.cells.empty() || request.where.empty(),
       "nothing in the results has " + joined(request.where, " and "));
  const auto kept = std::make_shared<Results>(std::move(results));
  if (std::ranges::any_of(request.budgets, [](double budget) { return budget < 0; })) {
    kept->caveats.emplace_back("a budget is below 0, and no true leakage is");
  }
  const CellList cells = pointers_to(kept->cells);
  Comparison comparison{kept, summarise(cells)};
  if (request.baseline) {
    // Conditions apply to the new results: the baseline may differ in what they name.
    Results earlier = *request.baseline;
    convert_unit(earlier, information_unit(*kept));
    for (const std::string& caveat : earlier.caveats) kept->caveats.push_back("baseline " + caveat);
    const BaselineReport report = against_baseline(cells, pointers_to(earlier.cells),
                                                   request.tolerance.value_or(default_tolerance));
    comparison.tables = report.tables;
    comparison.worse = report.worse;
  } else if (request.against) {
    comparison.tables = paired_tables(cells, *request.against);
  } else {
    if (const auto metric = request.loss ? request.loss : request.utility) {
      require_metric(cells, *metric);
    }
    comparison.frontiers = frontiers_of(pointers_to(comparison.summaries), request);
    comparison.tables =
        comparison_tables(cells, comparison.summaries, request, comparison.frontiers);
    comparison.ranking = ranking_of(comparison.summaries);
  }
  if (!has_mechanism(cells))
    std::ranges::for_each(comparison.tables, &Table::mark_without_mechanism);
  return comparison;
}

}  // namespace leaklab::host
