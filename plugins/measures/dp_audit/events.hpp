// The search for an event that one input makes much likelier than the other, and its proof.
#pragma once

#include <cmath>

#include "statistics.hpp"

namespace leaklab::dp_audit {

struct Event {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool outside = false;      // the statistic is not between the limits
  std::size_t likelier = 0;  // the side
  double promise = 0;        // a cautious guess at the ratio that fresh rows will prove

  bool is_certain() const { return low == -HUGE_VAL && high == HUGE_VAL; }
  // NaN is between no limits.
  bool holds(double value) const { return (low <= value && value <= high) != outside; }
};

Event best_event(const Statistic& statistic, const Sides& rows, double delta);

// One-sided limits on a probability, each wrong at most with probability `risk`
// (Clopper and Pearson 1934).
double lower_limit(double hits, double trials, double risk);
double upper_limit(double hits, double trials, double risk);

}  // namespace leaklab::dp_audit
