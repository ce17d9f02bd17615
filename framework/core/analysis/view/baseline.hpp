// Whether estimators have got worse since earlier results.
#pragma once

#include "results/summary.hpp"

namespace leaklab::host {

struct BaselineReport {
  std::vector<Table> tables;
  bool worse = false;
};

// An estimator is worse if it gives no number where it gave one, or if its absolute error grew by
// more than `tolerance` nats beyond noise, on one task or over all of them. Chance alone gives that
// verdict in at most one comparison in twenty. Throws BadInput if nothing can be compared.
BaselineReport against_baseline(const CellList& cells, const CellList& baseline, double tolerance);

}  // namespace leaklab::host
