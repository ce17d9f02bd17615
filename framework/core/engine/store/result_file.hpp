// Results as an HDF5 file; docs/results.md gives the layout.
#pragma once

#include <filesystem>

#include "results/results.hpp"

namespace leaklab::host {

inline constexpr std::int64_t result_format_version = 2;

// Replaces the file whole.
void write_result_file(const std::filesystem::path& file, const Fields& provenance,
                       const CellList& cells, const CellList& retired);

// Throws BadInput if the file is missing, foreign, damaged or of a later version.
Results read_result_file(const std::filesystem::path& file);

// Cells of format version 1 have no evidence, and keep tuning's verdict among their parameters.
// Gives such a cell the evidence that its intervals and parameters show, and no more.
void add_version_one_evidence(CellResult& cell);

}  // namespace leaklab::host
