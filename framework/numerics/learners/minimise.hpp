// Limited-memory BFGS (Liu and Nocedal 1989), for smooth convex functions.
#pragma once

#include <functional>
#include <vector>

namespace leaklab::learners {

using Vector = std::vector<double>;

// Gives the value at a point, and writes the gradient there.
using Objective = std::function<double(const Vector& point, Vector& gradient)>;

// `curvature` guesses the diagonal of the Hessian. Stops when a step gains under `tolerance`.
Vector minimise(const Objective& objective, Vector start, const Vector& curvature, double tolerance,
                int most_steps);

}  // namespace leaklab::learners
