// One estimate of I(A;B), or of I(A;B | given), outside any spec.
#pragma once

#include <leaklab/estimate.hpp>

#include "stages/rows.hpp"

namespace leaklab::host {

using Answer = Estimates::Finding;

// Of the question, only the estimator, its `settings`, the permutations and the seed count.
// `given` may have no columns. The answer does not depend on `threads`. Each estimate advances the
// monitor.
Answer answer(const EstimateRequest& question, FrameView a, FrameView b, FrameView given,
              PluginHost& host, std::size_t threads, Monitor* monitor = nullptr);

// The job of Session::estimate.
Estimates estimate(const EstimateRequest& request, const Bench& bench);

}  // namespace leaklab::host
