// Puts the input in an order that depends on its ranks alone, so that sorting the rows, exchanging
// A and B or changing a unit leaves the answer as it is.
#pragma once

#include <cstddef>
#include <leaklab/context.hpp>
#include <vector>

#include "information/problem.hpp"

namespace leaklab::information {

struct Arrangement {
  // Leaves out constant columns and, unless rows come in blocks, copied rows. Each side must have a
  // column that varies.
  Arrangement(FrameView first, FrameView second, const Context& context);

  Frame a;  // borrowed, with all rows
  Frame b;
  Rows rows;
};

}  // namespace leaklab::information
