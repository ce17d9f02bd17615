// Gradient-boosted trees (Friedman 2001), stopped when the validation rows no longer gain. Each is
// grown leaf by leaf from histograms of gradients (as in Ke et al. 2017). Categories are split in
// the order of their mean gradient.
#pragma once

#include <array>
#include <cstdint>

#include "learners/task.hpp"

namespace leaklab::learners {

// The inputs as bytes: quantile bins of numbers, and the commonest categories with one for the
// rest.
struct Bins {
  Bins() = default;
  explicit Bins(const Inputs& inputs);

  const std::uint8_t* row(std::size_t index) const { return &codes[index * categorical.size()]; }

  Split split;
  std::vector<bool> categorical;
  std::vector<std::size_t> starts;  // of each column's bins among all bins, then their number
  std::vector<std::uint8_t> codes;  // row by row
};

struct Node {
  std::uint32_t left = 0;  // the right child follows it; 0 in a leaf
  std::uint32_t column = 0;
  std::array<std::uint64_t, 4> goes_left{};  // a bit for each bin
  float step = 0;                            // of a leaf

  // Lists the members for whoever saves or loads them.
  static void fields(auto& self, auto& archive) {
    archive(self.left);
    if (self.left == 0) return archive(self.step);
    archive(self.column);
    for (auto& bits : self.goes_left) archive(bits);
  }
};

// The trees take turns over the scores.
struct Forest {
  std::vector<double> prior{};
  std::vector<std::vector<Node>> trees{};

  std::vector<double> scores(const std::uint8_t* row) const;

  static void fields(auto& self, auto& archive) { archive(self.prior, self.trees); }
};

// `forest`, unless null, gets the trees that made the guesses.
Guesses boosted_guesses(const Bins& bins, const Variable& label, const Context& context,
                        Forest* forest = nullptr);

}  // namespace leaklab::learners
