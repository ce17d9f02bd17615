// Several mechanisms, each on some of the columns, as one mechanism. With no steps, Y = X.
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::host {

struct Step {
  Mechanism mechanism;
  std::vector<std::string> columns;  // none means all but the `untouched`
};

// Densities, noise and claims compose when no two steps share a column.
Mechanism chain(std::vector<Step> steps, std::vector<std::string> untouched = {});

}  // namespace leaklab::host
