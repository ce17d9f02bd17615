// One-sided limits on a probability, each wrong at most with probability `risk`
// (Clopper and Pearson 1934).
#pragma once

namespace leaklab::dp_audit {

double lower_limit(double hits, double trials, double risk);
double upper_limit(double hits, double trials, double risk);

}  // namespace leaklab::dp_audit
