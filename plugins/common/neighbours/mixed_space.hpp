// Neighbour search among rows with numeric and categorical columns. Rows of different categories
// are infinitely far apart, so each category is searched alone, in the way that suits its
// dimension.
#pragma once

#include <vector>

#include "columns/groups.hpp"
#include "neighbours/tree_search.hpp"

namespace leaklab::neighbours {

class MixedSpace {
 public:
  // The axes are borrowed, so that spaces which share one also share its sort.
  MixedSpace(std::vector<Axis*> axes, const columns::Views& codes, std::size_t rows);

  [[nodiscard]] const std::vector<Axis*>& axes() const { return axes_; }

  // A row whose category has at most k rows gets an infinite distance and no neighbours.
  // `with_rows` needs an axis.
  [[nodiscard]] Nearest nearest(std::size_t k, bool with_rows, const Workers& workers) const;

  // At an infinite radius, a row's category is inside and all other rows are in the shell.
  [[nodiscard]] std::vector<Count> count(columns::Values radii, const Workers& workers) const;

 private:
  // Calls search(axes, rows) for each category, with the axes cut down to its rows.
  template <class Search>
  void for_each_category(Search search) const;

  std::vector<Axis*> axes_;
  std::size_t rows_;
  columns::Groups categories_;  // empty without categorical columns
};

}  // namespace leaklab::neighbours
