// Neighbour search among rows with numeric and categorical columns. Rows of different categories
// are infinitely far apart, so each category is searched alone.
#pragma once

#include <vector>

#include "columns/groups.hpp"
#include "neighbours/index.hpp"

namespace leaklab::neighbours {

class MixedSpace {
 public:
  MixedSpace(std::vector<Axis*> axes, const columns::Views& codes, std::size_t rows);

  [[nodiscard]] columns::Views numeric() const { return whole_.views(); }

  // A row whose category has at most k rows gets an infinite distance and no neighbours.
  Nearest nearest(std::size_t k, bool with_rows, const Workers& workers);

  // At an infinite radius, a row's category is inside and all other rows are in the shell.
  std::vector<Count> count(columns::Values radii, const Workers& workers);

 private:
  // Calls search(index, rows) for each category, with an index of its rows alone.
  template <class Search>
  void for_each_category(Search search) const;

  Index whole_;
  std::size_t rows_;
  columns::Groups categories_;  // empty without categorical columns
};

}  // namespace leaklab::neighbours
