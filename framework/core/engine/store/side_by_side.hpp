// The results of several files as one: side by side for viewing, or merged into a file.
#pragma once

#include "results/results.hpp"
#include "store/journal.hpp"

namespace leaklab::host {

// Information is in the first file's unit. A cell that several files hold counts once; but if any
// such cell differs between files, all are kept, and each method's label gains the name of its
// file. So does each source's, if one path held different data.
Results load_side_by_side(const std::vector<std::string>& files, const Warn& warn = unheard);

// Adds the files' cells to those in `out`, and gives their number. A result replaces a failure.
// Throws BadInput, and changes nothing, if two results of one cell do not agree, or if the
// files are of different data or in different units.
std::size_t merge_files(const std::vector<std::string>& files, const std::filesystem::path& out,
                        Monitor& monitor);

// How many cells of their specs none of the parts holds.
std::size_t absent_cells(std::span<const Results> parts);

// What a summary must say of them; nothing if there are none.
std::vector<std::string> absence_caveats(std::size_t absent, std::size_t present);

// "nats" or "bits"; "" if the results hold no information.
std::string information_unit(const Results& results);

// Converts each number that is information, and each budget for one. Curves stay as they are.
// Gives whether any cell was in the other unit.
bool convert_unit(Results& results, const std::string& unit);

}  // namespace leaklab::host
