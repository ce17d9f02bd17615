// The fit stage: makes a spec's mechanism ready for use, by preparing, fitting or tuning it.
#pragma once

#include "stages/rows.hpp"

namespace leaklab::host {

std::string verdict_name(Verdict verdict);

struct Fitted {
  Mechanism mechanism;  // not ready if the budget is not met
  Sample judged;        // rows that the fit did not see
  bool learns = false;
  std::optional<Value> tuned{};
  std::optional<Verdict> verdict{};
  std::string refusal{};  // why the budget is not met
};

// The entry's steps as one mechanism, not yet prepared, with `tuned` for its tuned parameter.
Mechanism assemble(const Entry& entry, const LoadedSource& source, FrameView target,
                   const std::optional<Value>& tuned, Context& context);

Fitted fit_mechanism(const Entry& entry, const Rows& rows, const Bench& bench);

// What `by` makes of the mechanism's leakage or distortion on a sample. `key` names the streams.
Estimate judge(const Tuning& by, const Source& source, const Mechanism& mechanism,
               const Sample& sample, const std::string& key, const Bench& bench);

// The key under which tuning judges the `index`th of the confirming samples.
std::string confirming_key(const Entry& entry, const Rows& rows, std::size_t index);

// What a mechanism publishes for the output of its `apply`.
Frame published(const Mechanism& mechanism, FrameView release, Context& context);

}  // namespace leaklab::host
