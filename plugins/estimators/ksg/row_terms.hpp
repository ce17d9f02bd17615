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
#include "special/special.hpp"

namespace leaklab::ksg {

// Counts at the distance of the k-th neighbour. `a` and `b` include the given columns.
struct Counts {
  neighbours::Count joint;
  neighbours::Count a;
  neighbours::Count b;
  neighbours::Count given;
};

class RowTerms {
 public:
  RowTerms(std::size_t rows, std::size_t k);

  // For a row that meets no tie, from the rows inside its radius.
  [[nodiscard]] double untied(std::size_t a, std::size_t b, std::size_t given) const {
    return digamma(k_) + digamma(given + 1) - (digamma(a + 1) + digamma(b + 1));
  }

  [[nodiscard]] double tied(const Counts& counts, double radius) const;

  // Algorithm 2, from the counts at the half-sides of the least rectangle that holds the k
  // neighbours.
  [[nodiscard]] double in_rectangle(neighbours::Count a, neighbours::Count b) const;

 private:
  [[nodiscard]] double digamma(std::size_t count) const {
    if (count < table_.size()) return table_[count];
    return count == rows_ ? digamma_of_rows_ : special::digamma(static_cast<double>(count));
  }

  std::size_t k_;
  std::size_t rows_;
  double digamma_of_rows_;
  std::vector<double> table_;  // ψ of the small counts, which are nearly all
};

}  // namespace leaklab::ksg
