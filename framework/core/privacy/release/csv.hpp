// A release as the text of a CSV file.
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::host {

// For each released column, the power of ten to round it to, or nothing to keep it exact. The low
// bits of floating-point noise can give away the number under it (Mironov 2012), so a changed
// continuous column keeps no digit much below its noise, or below its spread if that is unknown.
std::vector<std::optional<int>> rounding_exponents(FrameView data, FrameView release,
                                                   const Mechanism& mechanism, Context& context);

// The numbers that the file will hold; the other columns are borrowed.
Frame rounded(FrameView release, const std::vector<std::optional<int>>& exponents);

// Of a release that is `rounded` by the same exponents, which here give its decimals.
std::string release_csv(FrameView release, const std::vector<std::optional<int>>& exponents);

}  // namespace leaklab::host
