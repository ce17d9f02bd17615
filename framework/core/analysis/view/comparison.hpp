// The tables that `compare` prints, chosen by what the results hold.
#pragma once

#include "results/summary.hpp"

namespace leaklab::host {

// The job of Session::compare.
Comparison compare(Results results, const CompareRequest& request);

// `owned` are the summaries of the cells. Throws BadInput if `by` names no column.
std::vector<Table> comparison_tables(const CellList& cells, const std::vector<Summary>& owned,
                                     const CompareRequest& request);

// A table for leakage budgets and one for distortion budgets; either may have no rows. With no
// `budgets` it takes those in the results, or else every efficient point.
std::vector<Table> frontier_tables(const Summaries& summaries, const CompareRequest& request);

// Notes, of a table of data, the rows and the secret as they were judged.
void note_secrets(Table& table, const Summaries& summaries);

}  // namespace leaklab::host
