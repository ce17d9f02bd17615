// One HTML file that plots what a set of results holds, and needs no network.
#pragma once

#include <filesystem>

#include "store/results.hpp"

namespace leaklab::host {

// Throws BadInput, saying what to do, if the program was built without the plotting libraries.
void require_plotting();

// Replaces `out` whole. Throws as require_plotting() does.
void write_report(const CellList& cells, const Fields& provenance,
                  const std::vector<std::string>& caveats, const std::filesystem::path& out);

}  // namespace leaklab::host
