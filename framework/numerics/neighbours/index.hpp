// Neighbour search among numeric points, by the method that suits their dimension.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "neighbours/strips.hpp"
#include "neighbours/tree_search.hpp"

namespace leaklab::neighbours {

// It builds what a search needs on first use, and keeps that for the next.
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

  std::vector<Axis*> axes_;
  std::size_t rows_;
  std::optional<Strips> strips_;
  std::optional<Tree> tree_;
};

}  // namespace leaklab::neighbours
