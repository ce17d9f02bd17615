// The mean log density ratio of a mixture of Gaussian laws, on rows that it was not fitted to. The
// number of components is chosen by likelihood, never by the information that they give.
#pragma once

#include "information/finding.hpp"

namespace leaklab::information {

bool suits_mixture(const Problem& problem);

// None unless a side is more classes than get an indicator each, and they mostly repeat. They may
// be coded as one number. The other side has a number, or many columns against their one.
std::optional<Problem> with_classes_first(const Problem& problem);

// Of a problem that suits it.
Finding mixture_finding(const Problem& problem, Context& context);

}  // namespace leaklab::information
