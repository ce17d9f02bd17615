// What page/findings.js plots of the results that pass through no result file.
#pragma once

#include <leaklab/assess.hpp>
#include <leaklab/estimate.hpp>

#include "formats/json.hpp"

namespace leaklab::host {

Json plot_data(const Estimates& estimates);
Json plot_data(const Assessment& assessment);

}  // namespace leaklab::host
