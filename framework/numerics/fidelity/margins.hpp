// How the tables differ in single columns and in pairs, and how rows resemble their releases.
#pragma once

#include "fidelity/matched.hpp"

namespace leaklab::fidelity {

// The total variation between the two parts' shares of the bins.
double one_way(const Matched& column, const Part& first, const Part& second);
double two_way(const Matched& one, const Matched& other, const Part& first, const Part& second);

// Whether two released rows differ under half as often as two real ones. Of numbers the spread
// must have shrunk too, since wide noise also crowds the outer bins.
bool has_collapsed(const Matched& column, const Part& before, const Part& after);

// Of rows that pair up: Cohen's kappa for categories, and Spearman's correlation for numbers that
// both tables know. Unknown for a constant column.
double resemblance(const Matched& column);

}  // namespace leaklab::fidelity
