// Joins the results of several files.
#pragma once

#include <filesystem>

#include "store/side_by_side.hpp"

namespace leaklab::host {

// Adds the files' cells to those in `out`, and gives their number. A result replaces a failure.
// Throws BadInput, and changes nothing, if two results of one cell do not agree, or if the
// files are of different data or in different units.
std::size_t merge_files(const std::vector<std::string>& files, const std::filesystem::path& out,
                        Monitor& monitor);

}  // namespace leaklab::host
