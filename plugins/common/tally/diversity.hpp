// How much the secrets within a group of rows differ from each other, and from the whole table's.
#pragma once

#include <leaklab/frame.hpp>
#include <span>
#include <vector>

#include "columns/groups.hpp"

namespace leaklab::tally {

struct Diversity {
  std::size_t distinct = 0;  // the l of l-diversity (Machanavajjhala et al. 2007)
  double distance = 0;       // the t of t-closeness (Li, Li and Venkatasubramanian 2007)
};

class Secrets {
 public:
  explicit Secrets(FrameView secret);

  // The distance is the earth mover's: over the ranks of the distinct values if the secret is one
  // numeric column, and else the total variation.
  Diversity within(std::span<const columns::Row> rows) const;

 private:
  double total_variation(const std::vector<columns::Row>& sorted) const;
  double ordered_distance(const std::vector<columns::Row>& sorted) const;

  bool ordered_;
  columns::Groups values_;
  std::vector<double> shares_;
  std::vector<double> cumulative_;  // the table's distribution function
  std::vector<double> areas_;       // the sum of `cumulative_` before each value
};

}  // namespace leaklab::tally
