// What the tables of a comparison say of the evidence behind their numbers.
#pragma once

#include "results/summary.hpp"

namespace leaklab::host {

// Notes what each bound is worth, and of a table the rows and the secret as they were judged.
void note_evidence(Table& table, const Summaries& summaries);
void note_secrets(Table& table, const Summaries& summaries);

// A row for each tuned mechanism, with its verdict; and on what conditions a budget is met.
Table tuning_table(const Summaries& summaries);

}  // namespace leaklab::host
