// Gradient-boosted trees (Friedman 2001), stopped when the validation rows no longer gain. Each is
// grown leaf by leaf from histograms of gradients (as in Ke et al. 2017). Categories are split in
// the order of their mean gradient.
#pragma once

#include <cstdint>

#include "learners/task.hpp"

namespace leaklab::learners {

// The inputs as bytes: quantile bins of numbers, and the commonest categories with one for the
// rest.
struct Bins {
  explicit Bins(const Inputs& inputs);

  const std::uint8_t* row(std::size_t index) const { return &codes[index * categorical.size()]; }

  Split split;
  std::vector<bool> categorical;
  std::vector<std::size_t> starts;  // of each column's bins among all bins, then their number
  std::vector<std::uint8_t> codes;  // row by row
};

Guesses boosted_guesses(const Bins& bins, const Variable& label, const Context& context);

}  // namespace leaklab::learners
