// What a method is given: two sides whose rows are shuffled and cut into folds.
#pragma once

#include <leaklab/blocks.hpp>
#include <leaklab/frame.hpp>

#include "information/numerics.hpp"
#include "information/variable.hpp"

namespace leaklab::information {

// Runs of consecutive rows. Each is scored by what was learnt from the others.
class Folds {
 public:
  // The rows of a block must be together; no block is split, so there may be fewer folds.
  Folds(std::size_t rows, Blocks blocks, std::size_t count = 5);

  [[nodiscard]] std::size_t rows() const { return starts_.back(); }
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }

  [[nodiscard]] Rows held_out(std::size_t fold) const;
  // From the fold's end round to its start.
  [[nodiscard]] Rows others(std::size_t fold) const;

  // The other rows, of which about one in `share` is set aside to choose settings.
  struct Parts {
    Rows training;
    Rows validation;
  };
  [[nodiscard]] Parts parts(std::size_t fold, std::size_t share) const;

 private:
  Blocks blocks_;
  std::vector<std::size_t> starts_;
};

struct Problem {
  Columns a;
  Columns b;
  const Folds* folds = nullptr;

  [[nodiscard]] std::size_t rows() const { return a.front()->rows(); }
  [[nodiscard]] std::size_t columns() const { return a.size() + b.size(); }
  [[nodiscard]] const Blocks& blocks() const { return folds->blocks(); }
  [[nodiscard]] Columns both() const;
};

// Of the listed rows, without the columns that are constant there. With `ranked`, values are
// replaced by their normal scores.
std::vector<Variable> variables_of(FrameView side, const Rows& rows, bool ranked = false);

Line at(std::span<const double> values, const Rows& rows);

}  // namespace leaklab::information
