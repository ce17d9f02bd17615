// Several mechanisms, each on some of the columns, as one mechanism. With no steps, Y = X.
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::host {

struct Step {
  Mechanism mechanism;
  std::vector<std::string> columns;  // none means all but the `untouched`
};

// Densities, noise and claims compose when no two steps share a column. Steps may be random, so
// `check_promises` judges the latest `apply` if that had the same rows: call it after the release.
Mechanism chain(std::vector<Step> steps, const std::vector<std::string>& untouched = {});

}  // namespace leaklab::host
