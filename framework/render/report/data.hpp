// What a report's page is given.
#pragma once

#include "store/results.hpp"

namespace leaklab::host {

// The JSON that page/results.js reads. Repeats are summarised here, as `compare` does it.
std::string report_data(const CellList& cells, const Fields& provenance,
                        const std::vector<std::string>& caveats);

}  // namespace leaklab::host
