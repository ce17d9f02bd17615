// One-to-one maps of a column. They keep its information and make it easier to estimate.
#pragma once

#include <vector>

#include "columns/column.hpp"

namespace leaklab::columns {

bool is_constant(Values values);

// Mean 0 and variance 1, for any offset and unit that a double can hold. A constant gives zeros.
std::vector<double> standardised(Values values);

// Φ⁻¹((rank + ½) / n), counting ranks from 0. Equal values share the score of their middle rank.
std::vector<double> normal_scores(Values values);

// A 0/1 column for each category that occurs, in the order of the codes. The columns sum to one.
Table indicators(Values codes);

}  // namespace leaklab::columns
