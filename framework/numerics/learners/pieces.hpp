// Least squares on lines and a few steps, kinks and products of two columns, each chosen for what
// it adds to those before (after Friedman 1991). It finds the sharp features that a smooth fit
// blurs.
#pragma once

#include <leaklab/frame.hpp>

#include "columns/column.hpp"

namespace leaklab::learners {

struct Pieces {
  std::vector<double> values;  // of each row
  std::size_t count = 0;       // beside the lines
};

// Uses the numeric inputs. `alike` rows count as one in deciding whether a piece is real.
Pieces fit_pieces(FrameView inputs, columns::Values target, double alike = 1);

}  // namespace leaklab::learners
