// Guesses from the nearest training rows. Distance is Euclidean in standardised numbers, and a
// different category counts as much as two typical numbers differ.
#pragma once

#include <cstdint>

#include "learners/task.hpp"

namespace leaklab::learners {

class Nearest {
 public:
  static constexpr std::size_t most_neighbours = 64;
  static constexpr std::size_t most_references = 8192;  // training rows that are searched

  Nearest(const Inputs& inputs, const Context& context);

  // Of a held-out row, nearest first. Equally near rows keep their order.
  std::span<const std::uint32_t> neighbours(std::size_t held_out) const {
    return std::span(rows_).subspan(held_out * count_, count_);
  }

  // With the number of neighbours, and the pull towards the prior, that do best in validation.
  Guesses guesses(const Variable& label) const;

 private:
  Guesses guesses(const Variable& label, std::size_t rows, std::size_t voters, double pull) const;

  Split split_;
  std::size_t count_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace leaklab::learners
