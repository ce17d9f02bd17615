// The tables that `compare` prints, chosen by what the results hold.
#pragma once

#include "view/frontier.hpp"

namespace leaklab::host {

struct ComparisonOptions {
  bool every_row = false;  // one row for each metric of each method, however many there are
  FrontierOptions frontier{};
  std::vector<std::string> by{};  // if any: a row for each value of these columns, pooling the rest
};

// `owned` are the summaries of the cells. Throws BadInput if `by` names no column.
std::vector<Table> comparison_tables(const CellList& cells, const std::vector<Summary>& owned,
                                     const ComparisonOptions& options);

// The job of Session::compare.
Comparison compare(Results results, const CompareRequest& request);

}  // namespace leaklab::host
