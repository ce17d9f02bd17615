// The fit stage: makes a spec's mechanism ready for use, by preparing, fitting or tuning it.
#pragma once

#include "stages/judge.hpp"

namespace leaklab::host {

struct Fitted {
  Mechanism mechanism;  // not ready if the budget is not met
  Sample judged;        // rows that the fit did not see
  bool learns = false;
  std::optional<Value> tuned{};        // the setting that tuning found
  std::optional<Tuned> outcome{};      // of tuning
  std::vector<Check> confirmations{};  // of that setting; each holds over all tries
  std::string refusal{};               // why the budget is not met
};

// The entry's steps as one mechanism, not yet prepared, with `tuned` for its tuned parameter.
Mechanism assemble(const Entry& entry, const LoadedSource& source, FrameView target,
                   const std::optional<Value>& tuned, Context& context);

// Prepares a mechanism, and fits it if it learns.
void train(const Mechanism& mechanism, const Sample& sample, Context& context);

// Tunes to the entry's budget, and fills in all of `fitted` but its judged rows. `fits` says
// whether the mechanism itself learns.
void tune(const Entry& entry, const Rows& rows, bool fits, const Bench& bench, Fitted& fitted);

Fitted fit_mechanism(const Entry& entry, const Rows& rows, const Bench& bench);

}  // namespace leaklab::host
