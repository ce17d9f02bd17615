// Under bounded noise, no other row may be able to produce y, and the leave-one-out average is 0.
// E ln q(y) ≤ E ln p(y) holds for any density q that does not know y's origin (Gibbs), so a little
// of a heavy-tailed density is mixed in: Cauchy in numeric columns, uniform in categorical ones.
#pragma once

#include <leaklab/handles.hpp>
#include <span>
#include <vector>

#include "mixture.hpp"

namespace leaklab::bracket {

class Backstop {
 public:
  // `sums` belong to the first rows of `release`, and run over all rows of the cell.
  Backstop(const Cell& cell, FrameView release, std::span<const Sums> sums, Context& context);

  // The log of the average of `rows` densities, whose sum is e^log_sum, and of one backstop.
  double log_average(double log_sum, std::size_t rows, FrameView release, std::size_t row) const;

 private:
  struct Cauchy {
    double centre = 0;
    double width = 1;
  };

  double log_density(FrameView release, std::size_t row) const;

  std::vector<Cauchy> shapes_;
  // False if it is unclear what the mechanism's density is taken with respect to. A zero then
  // stays, and the upper end is infinite, as the truth is when a real number is released as it is.
  bool comparable_ = true;
};

}  // namespace leaklab::bracket
