// What a report's page is given.
#pragma once

#include <leaklab/render.hpp>

namespace leaklab::host {

// The JSON that page/results.js reads.
std::string report_data(const Comparison& comparison);

}  // namespace leaklab::host
