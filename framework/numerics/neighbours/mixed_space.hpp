// Neighbour search among rows with numeric and categorical columns. Rows of different categories
// are infinitely far apart, so each category is searched alone.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "columns/groups.hpp"
#include "neighbours/strips.hpp"
#include "neighbours/tree.hpp"

namespace leaklab::neighbours {

// Search among numeric points, by the method that suits their dimension. It builds what a search
// needs on first use, and keeps that for the next.
class Index {
 public:
  // The axes are borrowed, so that indexes which share one also share its sort.
  Index(std::vector<Axis*> axes, std::size_t rows) : axes_(std::move(axes)), rows_(rows) {}

  [[nodiscard]] columns::Views views() const;

  // With at most k rows, the distances are infinite and there are no neighbours. `with_rows` needs
  // an axis.
  Nearest nearest(std::size_t k, bool with_rows, const Workers& workers);

  // For each row, the count at its own radius, which is finite.
  std::vector<Count> count(columns::Values radii, const Workers& workers);

 private:
  const Tree& tree();
  [[nodiscard]] bool suits_strips() const;
  const Strips& cut_strips(std::size_t k, const Workers& workers);

  std::vector<Axis*> axes_;
  std::size_t rows_;
  std::optional<Strips> strips_;
  std::optional<Tree> tree_;
};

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
