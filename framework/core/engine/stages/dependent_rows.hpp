// What the host does about rows that depend on each other, for plugins that know nothing of that.
#pragma once

#include <functional>

#include "stages/source.hpp"

namespace leaklab::host {

// An estimate on some of the rows, or on all if none are named.
using EstimateOn = std::function<Estimate(std::span<const std::size_t> rows, Context& context)>;

// On all rows if the context has no blocks or the estimator takes them, and otherwise the mean over
// sets of rows that are far apart. `frame` has all the columns that it is asked about.
Estimate estimate_in_blocks(const Estimator& estimator, FrameView frame, const EstimateOn& estimate,
                            Context& context);

// A measure that takes no blocks gets all rows all the same, since it may be about the table as a
// whole. It loses its intervals.
void measure_in_blocks(const Measure& measure, const Cell& cell, Context& context);

// For rows that were not declared dependent, if both sides look so; otherwise "".
std::string undeclared_dependence(FrameView a, FrameView b, FrameView given = {});

// A mechanism works row by row, and so do most figures about it.
void warn_of_release_unit(const LoadedSource& source, const Context& context);

}  // namespace leaklab::host
