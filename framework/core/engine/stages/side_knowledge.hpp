// What an attacker has beside one released row: the source's known columns, and the other rows of a
// window or a person. A method asks for either by a boolean parameter.
#pragma once

#include "stages/rows.hpp"

namespace leaklab::host {

struct SideKnowledge {
  Frame known{};             // of the cell's rows, under `side_knowledge`
  bool whole_units = false;  // under `whole_units`
};

bool reads_whole_units(const Use& method, Kind kind, Catalog& catalog);

// For a cell of the first `count` rows in the order of `rows`; 0 leaves the known columns out.
SideKnowledge side_knowledge_for(const Use& method, Kind kind, const Rows& rows, std::size_t count,
                                 Catalog& catalog);

struct CoarseKnowledge {
  Frame columns;
  std::string words;  // "age in 8 bins, job"
};

// Exact numbers would nearly identify rows, and then tell all about them under their own law. So
// they go into bins of equal mass, as many as leave groups of some size.
CoarseKnowledge coarsened(FrameView known);

}  // namespace leaklab::host
