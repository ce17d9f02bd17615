// Applies overrides to a spec before it is checked.
#pragma once

#include "loader/catalog.hpp"
#include "spec/document.hpp"

namespace leaklab::host {

// KEY is a key of the spec (`seed`), KIND.KEY for every entry of that kind that takes the key
// (`mechanism.scale`), or KIND.LABEL.KEY for one (`estimator.knn.k`). A KEY may go on into a table
// (`mechanism.tune.max_leakage`). In `root`, each kind is a list.
void apply_override(Node& root, const std::string& assignment, Catalog& catalog);

}  // namespace leaklab::host
