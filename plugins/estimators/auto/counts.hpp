// Information from the table of counts, each distinct row of a side being one category.
//
// A well-filled table gets the plug-in value with the Miller-Madow correction. In a sparse one that
// is far too high, so each cell's term is replaced by its posterior mean under a prior on the odds
// ratio that is itself fitted to the table. Categories seen once are
// pooled, which can only lose information.
#pragma once

#include <leaklab/random.hpp>

#include "candidate.hpp"
#include "variable.hpp"

namespace leaklab::automatic {

// Nothing, unless almost every row lies in a cell with several others.
MaybeCandidate dense_counts(const Levels& a, const Levels& b);

Candidate sparse_counts(const Levels& a, const Levels& b, Random& random);

// With the Miller-Madow correction.
double entropy(const Levels& levels);

// The share of rows whose value occurs once.
double singleton_share(const Levels& levels);

}  // namespace leaklab::automatic
