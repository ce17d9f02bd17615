// Joins the results of several files.
#pragma once

#include <filesystem>

#include "store/results.hpp"

namespace leaklab::host {

// Whether two results of one cell have the same inputs, plugins and numbers. Times may differ.
bool agree(const CellResult& left, const CellResult& right);

// For viewing. A cell that several files hold counts once; but if any such cell differs between
// files, all are kept, and each method's label gains the name of its file.
Results load_side_by_side(const std::vector<std::string>& files);

// Adds the files' cells to those in `out`, and gives their number. A result replaces a failure.
// Throws BadInput, and changes nothing, if two results of one cell do not agree.
std::size_t merge_files(const std::vector<std::string>& files, const std::filesystem::path& out);

}  // namespace leaklab::host
