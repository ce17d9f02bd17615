// Explicit density ratios from a Gaussian or Student law, fitted to the values or to the ranks.
//
// The answer is the mean fitted log ratio, less the optimism of the fit. It has no ceiling. A model
// is accepted only if its ratio averages to 1 over false pairs, as a true ratio does; the answer is
// then also the Donsker-Varadhan bound of that critic, whatever the law. Past about twice
// log(rows) false pairs are too rare to check this, and the candidate carries a warning.
#pragma once

#include <vector>

#include "candidate.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

// The models that the data does not contradict. There are none unless all columns are continuous.
std::vector<Candidate> elliptical_candidates(const Problem& problem);

// The Gaussian formula on normal scores, unchecked: how much of the dependence is plain to see.
double copula_information(const Problem& problem);

}  // namespace leaklab::automatic
