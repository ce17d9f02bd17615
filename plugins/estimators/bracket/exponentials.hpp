// The inner loop of every average of densities, vectorised for the CPU at hand.
#pragma once

#include <span>

namespace leaklab::bracket {

// Sets out[i] = exp(logs[i] + log_weights[i] - top) and returns `top`, the largest of those sums
// and `least_top`. Terms under e⁻⁸⁰ become 0. Single precision leaves an error near 10⁻⁷.
double scaled_exponentials(std::span<const double> logs, const double* log_weights,
                           double least_top, float* out);

// The same, one at a time.
double plain_scaled_exponentials(std::span<const double> logs, const double* log_weights,
                                 double least_top, float* out);

double sum_of(std::span<const float> values);

}  // namespace leaklab::bracket
