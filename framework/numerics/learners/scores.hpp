// Scores on the test rows, as metrics with 95% sampling intervals.
#pragma once

#include "learners/contest.hpp"

namespace leaklab::learners {

// ln(mean of `top` / mean of `bottom`), for values paired by row. The interval is the delta
// method's.
Metric log_ratio(std::string name, std::span<const double> top, std::span<const double> bottom,
                 const Blocks& blocks = {});

// The chance that a row of class 1 scores above one of class 0, with DeLong's interval. Unknown if
// either class is absent.
Metric area_under_curve(std::span<const double> scores, std::span<const double> truth,
                        const Blocks& blocks = {});

// `accuracy` or `r2`, and the same for the blind guess as `baseline_...`.
std::vector<Metric> basic_scores(const Result& result);

// Reports the metrics of each result that are known. With several results, a metric's plain name
// goes to the one that gained most in validation, and each also stands as NAME.COLUMN.
void report(std::vector<Result> results, std::vector<Metric> (*metrics_of)(const Result&),
            const Context& context);

}  // namespace leaklab::learners
