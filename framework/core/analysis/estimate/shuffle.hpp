// Tables in which A has no link to B, but keeps its link to the given columns.
#pragma once

#include <leaklab/frame.hpp>
#include <leaklab/random.hpp>

#include "dependent/trades.hpp"

namespace leaklab::host {

inline constexpr std::size_t close_independent_rows = 4;

// Rows trade places within blocks that agree in the given columns or, where too few do, are close.
class Shuffler {
 public:
  Shuffler(FrameView given, std::size_t rows, std::size_t close_rows = close_independent_rows);

  // Whether the rows of each block agree, which makes a permutation test exact.
  bool exact() const { return exact_; }

  const std::vector<std::vector<std::size_t>>& blocks() const { return blocks_; }

  std::vector<std::size_t> draw(Random& random) const;

 private:
  void split(FrameView given, std::span<std::size_t> rows, std::size_t turn);

  std::size_t rows_;
  std::size_t close_rows_;
  std::vector<std::vector<std::size_t>> blocks_;
  bool exact_ = true;
};

// The shuffle within a Shuffler's blocks that comes nearest to another shuffle: a row gets the
// value whose rank in its block is like the rank of the value that the other would bring. So what
// stays alike from row to row still does.
class GuidedShuffle {
 public:
  // Equal values are ranked by `ties`.
  GuidedShuffle(const Shuffler& shuffler, columns::Values values,
                std::span<const std::size_t> ties);

  std::vector<std::size_t> following(std::vector<std::size_t> order) const;

 private:
  std::vector<std::vector<std::size_t>> blocks_;  // each ascending in value
  std::vector<double> ranks_;                     // by row, from 0 to 1
};

// In a few dimensions even close rows differ much in what the given columns predict, and swapping
// them would weaken that link too. So a number keeps its predicted mean and spread, and trades only
// its residual (Freedman and Lane 1983); and categories trade among rows that are predicted alike.
// Dependent rows move as whole groups, and turn round in time.
class Surrogates {
 public:
  // Borrows `side`.
  Surrogates(FrameView side, FrameView given, Random random, const dependent::Layout& layout = {});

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
  void fit(FrameView given, Random& random, double alike);

  FrameView side_;
  Shuffler shuffler_;
  bool exact_;
  std::vector<std::optional<Model>> models_;  // by column
  std::optional<dependent::Trades> trades_;
  std::vector<GuidedShuffle> guides_;  // by column, if dependent rows have given columns
};

}  // namespace leaklab::host
