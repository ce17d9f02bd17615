// Turns one [[source]], [[mechanism]], [[estimator]] or [[measure]] into the points of its sweep.
#pragma once

#include "spec/document.hpp"
#include "spec/spec.hpp"

namespace leaklab::host {

struct Reading {
  Catalog& catalog;
  std::filesystem::path folder;  // of the spec
  std::string unit;              // of information
  const SpecInput& input;
  const Node* include_target;  // the default for all sources
  double* points = nullptr;    // if set, sweeps are only counted, as factors of this
  bool only_ends = false;      // of each sweep

  // The values of a sweep; when counting, only the first.
  std::vector<Value> values(const Node& node, const Parameter& parameter,
                            const std::string& owner) const;
};

std::vector<Entry> expand_entry(const Node& node, Kind kind, const Reading& reading);

// The label that the entry has, or gets from what it uses.
std::string label_of(const Node& node);

// Applies KEY=VALUE to a spec before it is checked.
// KEY is a key of the spec (`seed`), KIND.KEY for every entry of that kind that takes the key
// (`mechanism.scale`), or KIND.LABEL.KEY for one (`estimator.knn.k`). A KEY may go on into a table
// (`mechanism.tune.max_leakage`). In `root`, each kind is a list.
void apply_override(Node& root, const std::string& assignment, Catalog& catalog);

}  // namespace leaklab::host
