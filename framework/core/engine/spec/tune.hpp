// Reads a mechanism's `tune` table.
#pragma once

#include "spec/entries.hpp"

namespace leaklab::host {

// Finds the steps that have the tuned parameter ("scale" in any step, "2.scale" in the second), and
// gives them a value to start from where they need one.
Tuning aim_tuning(const Node& tune, std::vector<Node>& steps, Catalog& catalog);

// Makes one entry for each budget.
void sweep_budgets(std::vector<Entry>& entries, const Node& tune, Tuning tuning,
                   const Reading& reading);

}  // namespace leaklab::host
