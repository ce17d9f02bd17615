// I(A;Y) by summation, where the law of (A, X) is a finite list and Y takes finitely many values.
#pragma once

#include <leaklab/handles.hpp>
#include <optional>
#include <span>
#include <vector>

namespace leaklab::bracket {

struct Outcome {
  double information = 0;  // ln p(y|a) - ln p(y)
  double probability = 0;
};

// Rows of (A, X), equally likely unless `weights` says.
struct FiniteLaw {
  FrameView subject;
  FrameView data;
  std::span<const double> weights{};
};

// Every pair of A and Y that can occur. Gives nothing unless the mechanism is deterministic, or its
// output is categorical with few enough values to list.
std::optional<std::vector<Outcome>> all_outcomes(const FiniteLaw& law, const Mechanism& mechanism,
                                                 Context& context);

}  // namespace leaklab::bracket
