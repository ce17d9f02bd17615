// Which methods are the same in several result files.
#pragma once

#include <map>

#include "results/results.hpp"

namespace leaklab::host {

// Whether two results of one cell have the same inputs, plugins and numbers. Times may differ.
bool agree(const CellResult& left, const CellResult& right);

// By a method's label, the files that its name must gain.
using Origins = std::map<std::string, std::string>;

// For each of the `parts`, which come from `files` that disagree in something. If they `may_share`,
// files that have cells of a method in common, and agree in all of those, give it one name: with
// their own names, or with none if no other file has it.
std::vector<Origins> origins_of_methods(const std::vector<Results>& parts,
                                        const std::vector<std::string>& files, bool may_share);

}  // namespace leaklab::host
