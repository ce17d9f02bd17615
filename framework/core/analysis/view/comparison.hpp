// The tables that `compare` prints, chosen by what the results hold.
#pragma once

#include <set>

#include "results/summary.hpp"

namespace leaklab::host {

// Choosing results by the columns that `export` gives them.

// Keeps the rows that meet every condition: COLUMN=VALUE[,VALUE...], or the same with != < <= > >=.
// Throws BadInput if one is malformed or names no column.
void keep_where(std::vector<CellResult>& cells, const std::vector<std::string>& conditions);

// A column to group summaries by: source, samples, mechanism, method (or estimator), or a
// parameter.
class GroupColumn {
 public:
  GroupColumn(const std::string& name, const CellList& cells);  // throws BadInput

  const std::string& name() const { return name_; }
  std::string of(const Summary& summary) const;

 private:
  std::string name_;
  std::optional<ParameterColumn> parameter_;
};

// The job of Session::compare.
Comparison compare(Results results, const CompareRequest& request);

// `owned` and `frontiers` are of the cells. Throws BadInput if `by` names no column.
std::vector<Table> comparison_tables(const CellList& cells, const std::vector<Summary>& owned,
                                     const CompareRequest& request,
                                     const std::vector<Frontier>& frontiers = {});

// One for each source and size.
std::vector<Frontier> frontiers_of(const Summaries& summaries, const CompareRequest& request);

// Whether it has both a leakage and a utility.
bool is_placed(const Frontier::Point& point);

// Those that the spec set for its mechanisms.
std::set<double> budgets_of(const Frontier& frontier, Budget::On on);

// A table for leakage budgets and one for distortion budgets; either may have no rows. A frontier
// with no budgets gives every efficient point.
std::vector<Table> frontier_tables(const std::vector<Frontier>& frontiers,
                                   const Summaries& summaries);

// Notes, of a table of data, the rows and the secret as they were judged.
void note_secrets(Table& table, const Summaries& summaries);

// Tables that pool several tasks into a row. A method that fails on the hard ones looks good on the
// rest, so each row says what is missing from it.

// A row for each value of the columns `by`. Throws BadInput if one of them names no column.
Table grouped_table(const Summaries& summaries, std::vector<std::string> by, const CellList& cells);

// A row for each estimator, of summaries that have a truth.
Table accuracy_table(const Summaries& summaries);

// The estimators that gave a number for a task with a truth, the best first.
std::vector<Accuracy> ranking_of(const std::vector<Summary>& summaries);

// Such as "2 of 40 tasks, 3 repeats"; "" if nothing is missing. The repeats are of the other tasks.
std::string missing_text(std::size_t tasks, std::size_t of_tasks, std::size_t repeats);

// Says what the column "missing" means, if the table has kept it.
void explain_missing(Table& table);

}  // namespace leaklab::host
