// Signs that a control is not a second sample of the members' population, on which all rests.
#pragma once

#include "risk/lineup.hpp"

namespace leaklab::risk {

// Each text is a warning. A fair control draws one about once in a thousand times.
std::vector<std::string> doubts_of_control(const Lineup& lineup);

}  // namespace leaklab::risk
