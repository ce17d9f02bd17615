// The grid to which a released column is rounded.
#pragma once

#include <leaklab/handles.hpp>

#include <set>

namespace leaklab::host {

// For each released column, the power of ten to round it to, or nothing to keep it exact.
using Exponents = std::vector<std::optional<int>>;

// The low bits of floating-point noise can give away the number under it (Mironov 2012), so a
// changed continuous column keeps no digit much below its noise, or below its spread if that is
// unknown.
Exponents rounding_exponents(FrameView data, FrameView release, const Mechanism& mechanism,
                             Context& context);

// Coarsens the grid of `dates` that had no time of day, and of whole numbers that change by 1 or
// more. Rounding would undo a smaller change.
void keep_whole(FrameView data, FrameView release, const std::set<std::string>& dates,
                const Mechanism& mechanism, Context& context, Exponents& exponents);

// The numbers that the file will hold; the other columns are borrowed.
Frame rounded(FrameView release, const Exponents& exponents);

}  // namespace leaklab::host
