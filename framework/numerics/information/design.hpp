// What the learners of `classifier` and `regression` read of a side of any width. Whatever looks
// at the targets uses the training rows alone.
#pragma once

#include "information/lines.hpp"
#include "predictors/sparse_ridge.hpp"

namespace leaklab::information {

class Design {
 public:
  // More lines than this are not fitted together.
  static constexpr std::size_t kMostLines = 2048;

  Design(const Columns& side, Form form, Random& random);

  [[nodiscard]] std::size_t width() const { return lines_.rows(); }

  // How each line tells of the targets, in standard errors beyond what the best of noise would.
  struct Ranking {
    Line straight;
    Line bent;
    std::vector<std::pair<std::size_t, std::size_t>> pairs;  // lines whose product tells
  };
  [[nodiscard]] Ranking ranking(const Matrix& targets, const Rows& training) const;

  // For a linear model: the lines, their common factors, and the squares and products that tell.
  [[nodiscard]] predictors::Features wide(const Ranking& ranking) const;

  // For a flexible one: about `most` of the lines, and some factors if that is not all.
  [[nodiscard]] Matrix narrow(const Ranking& ranking, std::size_t most) const;

  // What could hide among so many lines, as effects too weak to see, for this many targets.
  [[nodiscard]] double unseen(std::size_t targets) const;

 private:
  Matrix lines_;     // those of the columns, and then their factors
  Matrix bends_;     // of each; zero for an indicator
  std::size_t own_;  // how many are the columns'
};

}  // namespace leaklab::information
