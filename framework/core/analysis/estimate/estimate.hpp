// One estimate of I(A;B), or of I(A;B | given), outside any spec.
#pragma once

#include <leaklab/estimate.hpp>
#include <leaklab/frame.hpp>

#include "stages/rows.hpp"

namespace leaklab::host {

struct Answer : Estimates::Finding {
  std::vector<double> shuffled{};  // the statistic of the table itself, and then of each shuffle
};

// Of the question, only the estimator, its `settings`, the permutations, the seed and what it says
// of time count. `given` may have no columns. The answer does not depend on `threads`. Each
// estimate advances the monitor.
Answer answer(const EstimateRequest& question, FrameView a, FrameView b, FrameView given,
              PluginHost& host, std::size_t threads, Monitor* monitor = nullptr,
              dependent::Layout layout = {});

// I(A;B | given) by any estimator, and the same for either order of A and B.
Estimate conditional_estimate(const Estimator& estimator, FrameView a, FrameView b, FrameView given,
                              Context& context);

// Whether `a` is the side that conditional estimates take first: that with more numeric columns.
bool comes_first(FrameView a, FrameView b);

// Sets `p_adjusted`, by the step-down test on the largest standardised statistic (Westfall and
// Young 1993). Unlike Bonferroni's, it needs no more shuffles for more questions.
void adjust_p_values(std::span<Answer> answers);

// The job of Session::estimate.
Estimates estimate(const EstimateRequest& request, const Bench& bench);

}  // namespace leaklab::host
