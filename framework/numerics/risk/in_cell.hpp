// What the measures of risk share. A cell has no control, so a random half of its rows is made one:
// their releases are withheld from the attacker.
#pragma once

#include <leaklab/handles.hpp>
#include <leaklab/parameters.hpp>

#include "risk/attacks.hpp"

namespace leaklab::risk {

void declare_confidence(Parameters& parameters, Options& options);
void declare_roles(Parameters& parameters, Options& options);

// Throws Skipped if there are too few rows.
Lineup lineup_of(const Cell& cell, Context& context);

// As `risk`, `members_hit` and `control_hit`, with a note that names the best attack.
void report(const Finding& found, const Context& context);

}  // namespace leaklab::risk
