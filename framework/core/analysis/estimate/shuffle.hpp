// Permutations that break the link between A and B, but keep A's link to the given columns.
#pragma once

#include <leaklab/frame.hpp>
#include <leaklab/random.hpp>

namespace leaklab::host {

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
