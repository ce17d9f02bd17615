// The information of a Gaussian or Student law, fitted to the values or to the ranks: the mean
// checked log ratio, less the optimism of the fit.
#pragma once

#include "information/finding.hpp"

namespace leaklab::information {

// Throws Skipped if the rows are too few for the columns.
Finding copula_finding(const Problem& problem, const std::string& method = "copula");

}  // namespace leaklab::information
