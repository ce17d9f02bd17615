// The sampling error of KSG. The bootstrap repeats rows, which KSG reads as dependence. So the rows
// are dealt into disjoint parts instead: the variance of the estimate falls as 1/n, and that of the
// whole is that of the parts divided by their number (Holmes and Nemenman 2019).
#pragma once

#include <leaklab/random.hpp>
#include <optional>

#include "information.hpp"

namespace leaklab::ksg {

struct Subsampling {
  double margin = 0;         // half the width of a 95% interval
  double mean_of_parts = 0;  // the estimate with a part of the rows
};

// Gives nothing if the rows are too few to divide.
std::optional<Subsampling> subsample(const Sample& sample, Method method, Random& random,
                                     const neighbours::Workers& workers);

}  // namespace leaklab::ksg
