// The tables that `compare` prints, chosen by what the results hold.
#pragma once

#include "view/frontier.hpp"

namespace leaklab::host {

struct ComparisonOptions {
  bool every_row = false;  // one row for each metric of each method, however many there are
  FrontierOptions frontier{};
};

std::vector<Table> comparison_tables(const CellList& cells, const ComparisonOptions& options);

}  // namespace leaklab::host
