// The leakage of a channel on the rows of the fit, summed exactly, and what other rows may show.
#pragma once

#include <leaklab/blocks.hpp>
#include <span>

#include "columns/groups.hpp"

namespace leaklab::resample {

struct Leakage {
  double own = 0;
  double guarded = 0;  // with the bias that as many new rows add, and the margin
};

struct Guard {
  columns::Groups secrets;
  columns::Groups shown;  // what is released beside the cell
  Blocks blocks;
  double margin = 0;  // in standard errors; at 0 the rows are taken for the law itself

  // `channel` has each row's probabilities of the cells.
  Leakage leakage(std::span<const float> channel) const;
};

}  // namespace leaklab::resample
