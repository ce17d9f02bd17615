// Canonical correlation analysis of the first lines of two bases, corrected for their number.
#pragma once

#include "basis.hpp"

namespace leaklab::information {

class View {
 public:
  // Looks at more lines only while they add clearly more than their noise (Lepski 1990).
  static View best(const Basis& a, const Basis& b, const Folds& folds, const Context& context);

  // How many correlations stand clear of those that noise gives.
  [[nodiscard]] std::size_t pairs() const { return squares_.size(); }

  // Whether both sides are far from Gaussian, as bent images of a few coordinates are.
  [[nodiscard]] bool curved() const { return curved_; }

  // The squared correlation of a pair, as endless rows would find it.
  [[nodiscard]] double square_of(std::size_t pair) const { return true_square(squares_[pair]); }

  // That of many pairs too weak to stand out singly; 0 unless they do together.
  [[nodiscard]] double diffuse() const { return diffuse_; }
  [[nodiscard]] double noise() const;

  // Each row's pairs, by directions that were fitted without it. Discrete values show which fit
  // they came from, so then the sides have different folds, or they would share that.
  [[nodiscard]] std::pair<Matrix, Matrix> held_out(const Folds& folds,
                                                   const Context& context) const;

 private:
  View(const Basis& a, const Basis& b, std::size_t a_size, std::size_t b_size,
       const Blocks& blocks);

  // The pairs on these rows, by a fit to the others.
  [[nodiscard]] std::pair<Matrix, Matrix> projected(const Rows& rows) const;

  void find_pairs();
  [[nodiscard]] double true_square(double seen) const;

  Matrix a_;
  Matrix b_;
  Matrix products_;
  double rows_;  // as many independent, light-tailed rows would be as noisy
  Line squares_;
  Matrix a_directions_;
  Matrix b_directions_;
  bool curved_ = false;
  double diffuse_ = 0;
  double value_ = 0;
};

}  // namespace leaklab::information
