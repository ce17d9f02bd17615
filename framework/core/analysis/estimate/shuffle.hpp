// Tables in which A has no link to B, but keeps its link to the given columns.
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

// In a few dimensions even close rows differ much in what the given columns predict, and swapping
// them would weaken that link too. So a number keeps its predicted mean and spread, and trades only
// its residual (Freedman and Lane 1983); and categories trade among rows that are predicted alike.
class Surrogates {
 public:
  // Borrows `side`.
  Surrogates(FrameView side, FrameView given, Random random);

  bool exact() const { return exact_; }

  // Each column has the very values of the side's, in another order.
  Frame draw(Random& random) const;

  struct Model {
    std::vector<double> mean;
    std::vector<double> spread;
    std::vector<double> residual;  // in spreads
    std::vector<double> sorted;    // the column's values
  };

 private:
  FrameView side_;
  Shuffler shuffler_;
  bool exact_;
  std::vector<std::optional<Model>> models_;  // by column
};

}  // namespace leaklab::host
