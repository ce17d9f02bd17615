// Puts the input in an order that depends on its ranks and the seed alone, so that sorting the
// rows, exchanging A and B or changing a unit leaves the answer as it is.
#pragma once

#include <cstddef>
#include <leaklab/context.hpp>
#include <vector>

#include "variable.hpp"

namespace leaklab::automatic {

class Arrangement {
 public:
  // Leaves out constant columns and copied rows. Each side must have a column that varies.
  Arrangement(FrameView a, FrameView b, Context& context);

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t columns() const { return a_.size() + b_.size(); }

  // The distinct rows of each side.
  [[nodiscard]] std::pair<Levels, Levels> side_levels() const;

  // A random `count` of the rows.
  [[nodiscard]] OwnedProblem sample(std::size_t count) const;

  struct Input {
    ColumnView column;
    Levels levels;
  };

 private:
  std::vector<Input> a_;
  std::vector<Input> b_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace leaklab::automatic
