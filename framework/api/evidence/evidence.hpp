// What a number and its evidence allow one to conclude.
#pragma once

#include <leaklab/release.hpp>

#include <span>

namespace leaklab::host {

inline constexpr double usual_confidence = 0.95;

// What the host knows of the rows behind a number.
struct Subject {
  std::string about;   // the secret as it was judged
  bool table = false;  // a fixed set of rows, and not a law to draw from
  // A bound on what leaks about a constant is 0 for any release, and so shows nothing.
  bool varies = true;
};

// A plugin's evidence with nothing left out. `confidence` serves where the plugin states none.
Evidence completed(Evidence stated, Interval interval, double high, const Subject& subject,
                   double confidence = usual_confidence);

// The least number that the truth is shown not to exceed; unknown if nothing shows one.
double upper_bound_of(const Estimate& figure);

// The upper end of the interval, or with none the value, whatever stands behind it.
double upper_end_of(const Estimate& figure);

// What each of the figures has at the least.
Evidence common_evidence(std::span<const Estimate> figures);

// The figure with the highest upper end, which is a bound only if all of them are.
Estimate worst_of(std::span<const Estimate> figures);

// The figure that decides between checks which must all pass.
Estimate worst_of(std::span<const Check> checks);

// The figure with the least upper bound. It is wrong if any of them is, so their errors add up.
Estimate tightest_of(std::span<const Estimate> bounds);

// Only an upper bound within the limit meets it, and only a lower bound beyond it refutes it.
Verdict verdict_on(const Estimate& figure, double limit);

// How many of the unit make one nat.
double per_nat(const std::string& unit);

// From one unit of information to another; a budget of distortion stays as it is.
void scale_leakage(Tuned& tuned, double factor);

}  // namespace leaklab::host
