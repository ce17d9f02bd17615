// The two ends of a bracket, by summation where that can be done, and otherwise by drawing.
#pragma once

#include "exact.hpp"
#include "terms.hpp"

namespace leaklab::bracket {

// All outcomes of the problem's law, if they are few enough.
std::optional<Listing> listed(const Problem& problem, Quantity quantity, Context& context);

// Whole numbers count as categories while each has some rows to average over.
std::optional<columns::Groups> secret_classes(FrameView secret);

// With leakage, it reports the upper tail by person.
Estimate bracket_of(const Problem& problem, const std::optional<Listing>& listing,
                    Quantity quantity, Context& context);

}  // namespace leaklab::bracket
