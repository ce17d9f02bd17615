// A normal prior on the weights of a logit, which keeps the rules of a table and not its rows.
//
// Its variance for a parent follows how strongly the two columns go together. Along the bins of a
// number it is mostly on the differences of neighbours, which spares a steady trend. In a large
// two-way table it all but forbids what lies outside the table's patterns.
#pragma once

#include "learners/minimise.hpp"
#include "logit.hpp"
#include "patterns.hpp"

namespace leaklab::resample {

class Prior {
 public:
  // `child` must outlive the prior. The weights are laid out as fit_logit gives them.
  explicit Prior(const Variable& child) : child_(child), ridge_(child.count, 1e-3) {}

  void add(const Variable& parent, const Blur& blur);
  std::size_t size() const { return ridge_.size(); }

  // Adds its gradient to `gradient`.
  double penalty(const learners::Vector& weights, learners::Vector& gradient) const;
  learners::Vector curvature() const;

 private:
  // Of the weights at `first` and the next one or two, `stride` apart.
  struct Tie {
    std::size_t first;
    std::size_t stride;
    double precision;
  };
  struct Table {
    std::size_t first;
    std::size_t size;
    double precision;
    Patterns patterns;
  };

  void hold_to_patterns(const Variable& parent, double min_signal);
  void tie(std::size_t place, std::size_t stride, std::size_t bins_left, double precision);

  const Variable& child_;
  learners::Vector ridge_;
  std::vector<Tie> steps_;  // first differences
  std::vector<Tie> bends_;  // second differences
  std::vector<Table> tables_;
};

}  // namespace leaklab::resample
