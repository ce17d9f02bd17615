// A 95% interval for an information estimate whose variance grows with the truth.
#pragma once

namespace leaklab::special {

struct Range {
  double low = 0;
  double high = 0;
};

// The variance of the estimate when the truth is I: `at_zero + slope * I`.
struct VarianceLaw {
  double at_zero = 0;
  double slope = 0;
};

// Every truth from which `estimate` is at most 1.96 of that truth's own standard errors away, as in
// Wilson's interval. "Estimate ± 1.96 errors" covers too rarely when dependence is weak, because a
// low estimate comes with a low error. Both ends may be negative, like the estimate.
Range score_interval(double estimate, VarianceLaw variance);

}  // namespace leaklab::special
