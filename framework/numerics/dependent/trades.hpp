// Shuffles that keep what the rows of a group, or of a series, share: groups of one size trade
// places, and the rows of each turn round by a random step.
#pragma once

#include <leaklab/random.hpp>

#include "dependent/layout.hpp"

namespace leaklab::dependent {

// The first rows of each group, so that groups of about one size have the same. At most a third of
// a group is left out.
std::vector<std::size_t> rows_to_trade(const Layout& layout);

class Trades {
 public:
  explicit Trades(const Layout& layout);

  // For each row, the one that takes its place.
  std::vector<std::size_t> draw(Random& random) const;

 private:
  std::size_t rows_;
  columns::Members members_;
  std::vector<std::vector<std::size_t>> by_size_;  // of groups
};

}  // namespace leaklab::dependent
