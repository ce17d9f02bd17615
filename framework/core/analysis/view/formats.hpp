// Tables for documents and spreadsheets. In each format, the users' text stays text.
#pragma once

#include "view/table.hpp"

namespace leaklab::host {

void print_markdown(const std::vector<Table>& tables, std::ostream& out);

// Plain `tabular`, which needs no package.
void print_latex(const std::vector<Table>& tables, std::ostream& out);

// One rectangle, whose first column names the table. Intervals become two columns; notes are
// left out.
void print_csv(const std::vector<Table>& tables, std::ostream& out);

}  // namespace leaklab::host
