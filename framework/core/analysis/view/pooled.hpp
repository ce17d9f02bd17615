// Tables that pool several tasks into a row. A method that fails on the hard ones looks good on the
// rest, so each row says what is missing from it.
#pragma once

#include "view/selection.hpp"

namespace leaklab::host {

// A row for each value of the columns `by`. Throws BadInput if one of them names no column.
Table grouped_table(const Summaries& summaries, std::vector<std::string> by, const CellList& cells);

// A row for each estimator, of summaries that have a truth.
Table accuracy_table(const Summaries& summaries);

// Such as "2 of 40 tasks, 3 repeats"; "" if nothing is missing. The repeats are of the other tasks.
std::string missing_text(std::size_t tasks, std::size_t of_tasks, std::size_t repeats);

// Says what the column "missing" means, if the table has kept it.
void explain_missing(Table& table);

}  // namespace leaklab::host
