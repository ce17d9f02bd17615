// How far the mean of some terms may be from its expectation, on one side.
#pragma once

#include <leaklab/evidence.hpp>
#include <span>

namespace leaklab::bracket {

struct End {
  double mean = 0;
  double error = 0;  // the margin that the spread of the terms calls for
  double room = 0;  // the margin that terms with no spread would still need, for what was not drawn
  double slack = 0;  // is added as it is
  Evidence::Basis basis = Evidence::Basis::asymptotic;

  double margin() const;
};

// The end of a sum of two independent parts.
End operator+(const End& first, const End& second);

// The side to bound, and how often the expectation may lie beyond the end.
struct Flank {
  double sign;     // 1 above the mean, and -1 below
  double extreme;  // how far out a term can be
  double risk;
};

// Student's margin on the means of independent batches, but with the variance that the terms would
// have if the end were the truth, and the difference came from terms at the extreme. Their own
// variance is too small in just those draws that lack the rare large ones. For terms of two values
// this is Wilson's interval.
End score_end(std::span<const double> terms, std::size_t batch, const Flank& flank);

// Of other terms of the same law.
struct Pilot {
  double mean = 0;
  double variance = 0;
};

// Holds for any number of terms, if none passes the extreme and they are independent given their
// rows, which may be drawn without replacement. A poor pilot only widens it.
End betting_end(std::span<const double> terms, const Pilot& pilot, const Flank& flank);

}  // namespace leaklab::bracket
