// One estimate of I(A;B), or of I(A;B | given), outside any spec.
#pragma once

#include <leaklab/estimate.hpp>
#include <leaklab/frame.hpp>
#include <leaklab/random.hpp>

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

// Permutations that break the link between A and B, but keep A's link to the given columns.

// Rows trade places within blocks that agree in the given columns or, where too few do, are close.
class Shuffler {
 public:
  Shuffler(FrameView given, std::size_t rows);

  // Whether the rows of each block agree, which makes a permutation test exact.
  bool exact() const { return exact_; }

  std::vector<std::size_t> draw(Random& random) const;

 private:
  void split(FrameView given, std::span<std::size_t> rows, std::size_t turn);

  std::size_t rows_;
  std::vector<std::vector<std::size_t>> blocks_;
  bool exact_ = true;
};

}  // namespace leaklab::host
