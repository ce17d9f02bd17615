// Several mechanisms, each on some of the columns, as one mechanism. With no steps, Y = X.
#pragma once

#include <leaklab/handles.hpp>

#include "stages/step_columns.hpp"

namespace leaklab::host {

struct Step {
  Mechanism mechanism;
  std::vector<std::string> columns;  // none means all but the `untouched`
  bool reads_marks = false;          // of its columns' gaps, which otherwise pass it
};

// Densities, noise and claims compose when no two steps share a column. Steps may be random, so
// `check_promises` judges the latest `apply` if that had the same rows: call it after the release.
Mechanism chain(std::vector<Step> steps, const std::vector<std::string>& untouched = {},
                bool has_marks = false);

// A mechanism that is ready for `data`, as one that lets any further columns pass.
Mechanism passing_others(const Mechanism& ready, FrameView data, Context& context);

}  // namespace leaklab::host
