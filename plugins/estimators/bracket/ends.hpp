// Turns terms, whose expectations lie on either side of the truth, into confidence bounds.
#pragma once

#include <leaklab/output.hpp>
#include <span>
#include <vector>

namespace leaklab::bracket {

// One lower and one upper term for each release. Terms of different batches are independent.
struct Terms {
  std::vector<double> lower{};
  std::vector<double> upper{};
  std::size_t batch = 1;
  double ceiling = 0;              // an upper term may be this large, even if none that was seen is
  std::vector<double> personal{};  // ln p(y|s) - ln p(y), where it is known
};

// A mean, and how far it may be from its expectation on the side that matters.
struct End {
  double mean = 0;
  double margin = 0;
};

struct Ends {
  End lower;
  End upper;
};

// Each end may fail with probability (1 - confidence) / 2. The margin is Student's, on the means of
// the batches, joined with room for terms so rare that none was drawn.
Ends ends_of(const Terms& terms, double confidence);

// The ends of a sum of two independent parts.
Ends operator+(const Ends& first, const Ends& second);

}  // namespace leaklab::bracket
