// What the steps of a chain promise, judged on one release.
#pragma once

#include <leaklab/handles.hpp>

#include "stages/chain_columns.hpp"

namespace leaklab::host {

// A step that promises something, and what it was given.
struct Promiser {
  Mechanism mechanism;
  std::size_t step = 0;  // from 1
  ChainColumns input;
  bool has_last_word = false;  // the release is its output, and nothing else
};

// A step is held to its promises on its own columns. Where the release is more than that step's
// output, its metrics are named as in "k over age, job", a warning says so, and "k over whole rows"
// and the like tell what a reader of the file finds.
void judge_promises(std::span<const Promiser> promisers, FrameView secret, FrameView published,
                    Context& context);

}  // namespace leaklab::host
