// Which columns depend on which, by tests on each pair's binned table. They see any shape of
// dependence between two columns, and none that takes three to show.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "information/problem.hpp"

namespace leaklab::information {

// The bins on which a column is tested.
Levels coarse_bins(const Variable& column);

class Links {
 public:
  Links(const Problem& problem, std::size_t threads);

  // The columns among `others` that `column` depends on, the strongest first.
  [[nodiscard]] Columns partners(const Variable* column, const Columns& others) const;

  // The groups of columns that are linked to no other group and lie on both sides.
  [[nodiscard]] std::vector<Problem> groups() const;

  // The columns of `group` that are linked directly to its other side.
  [[nodiscard]] Problem core(const Problem& group) const;

 private:
  [[nodiscard]] double strength(const Variable* first, const Variable* second) const;

  Problem problem_;
  std::map<const Variable*, std::size_t> places_;
  std::vector<double> strengths_;  // a square table; positive where a test rejects independence
};

}  // namespace leaklab::information
