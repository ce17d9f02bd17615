// What one row adds to the KSG estimate, from the counts around it.
//
// Without ties this is ψ(k) + ψ(n_C + 1) − ψ(n_AC + 1) − ψ(n_BC + 1), where n_C = n − 1 if nothing
// is given. With ties, many rows share the distance of the k-th neighbour. Counting all of them, or
// none, is biased even on independent columns; breaking the ties at random is not, but adds noise.
// So a row's term is the mean over all random tie-breaks. Where k rows coincide, that is the count
// of the coinciding rows, as in Gao, Kannan, Oh and Viswanath (2017).
#pragma once

#include <vector>

#include "neighbours/space.hpp"

namespace leaklab::ksg {

// Counts at the distance of the k-th neighbour. `a` and `b` include the given columns.
struct Counts {
  neighbours::Count joint;  // needed only if has_ties
  neighbours::Count a;
  neighbours::Count b;
  neighbours::Count given;

  [[nodiscard]] bool has_ties() const { return a.shell > 1 || b.shell > 1 || given.shell > 1; }
};

class RowTerms {
 public:
  RowTerms(std::size_t rows, std::size_t k);

  [[nodiscard]] double first_algorithm(const Counts& counts, double radius) const {
    if (radius == 0) return coinciding(counts);
    if (counts.has_ties()) return tied(counts);
    return digamma_[k_] + digamma_[counts.given.inside + 1] -
           (digamma_[counts.a.inside + 1] + digamma_[counts.b.inside + 1]);
  }

  // From the counts at the two half-sides of the least rectangle that holds the k neighbours.
  [[nodiscard]] double second_algorithm(neighbours::Count a, neighbours::Count b) const;

 private:
  [[nodiscard]] double coinciding(const Counts& counts) const;
  [[nodiscard]] double tied(const Counts& counts) const;

  std::size_t k_;
  std::vector<double> digamma_;  // ψ(0) is unused; the last is ψ(rows)
};

}  // namespace leaklab::ksg
