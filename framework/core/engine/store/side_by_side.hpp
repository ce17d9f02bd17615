// The results of one or more files as one, for viewing.
#pragma once

#include "store/journal.hpp"

namespace leaklab::host {

// Information is in the first file's unit. A cell that several files hold counts once; but if any
// such cell differs between files, all are kept, and each method's label gains the name of its
// file. So does each source's, if one path held different data.
Results load_side_by_side(const std::vector<std::string>& files, const Warn& warn = unheard);

// Two parts that share a source, mechanism or method, which read different files under one name.
// Together they would give means over two tables, or a frontier with the leakage of one and the
// utility of another.
struct OtherData {
  std::size_t first;
  std::size_t second;
  std::string file;
};
using SetupOfCell = std::shared_ptr<const Setup> CellResult::*;
std::optional<OtherData> other_data(std::span<const Results> parts, SetupOfCell owner);

// How many cells of their specs none of the parts holds.
std::size_t absent_cells(std::span<const Results> parts);

// What a summary must say of them; nothing if there are none.
std::vector<std::string> absence_caveats(std::size_t absent, std::size_t present);

// Machines may each have a build of their own, so cells from several are pooled, with this warning.
std::vector<std::string> build_caveats(const CellList& cells);

// The first file's facts, and of the others' specs and notices those that differ, as "spec.2".
void join_provenance(Fields& joined, const Fields& more, std::size_t number);

// Whether two results of one cell have the same inputs, plugins and numbers. Times may differ.
bool agree(const CellResult& left, const CellResult& right);

}  // namespace leaklab::host
