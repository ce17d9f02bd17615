// The fit stage: makes a spec's mechanism ready for use, and judges its leakage or distortion.
#pragma once

#include <leaklab/release.hpp>

#include "stages/rows.hpp"

namespace leaklab::host {

// The estimator that certifies, and that judges a release unless tuning has shown its budget met.
inline constexpr auto release_bound = "bracket";

// What `by` makes of the mechanism on a sample. `key` names the streams. With `known`, the sample
// is the first rows in the order of `rows`, and the judge may have their known columns.
Check judge(const Tuning& by, const Rows& rows, const Mechanism& mechanism, const Sample& sample,
            Check::On on, const std::string& key, const Bench& bench, bool known = false);

// The value of a method's parameter `confidence`, if it has one and that is a share.
std::optional<double> confidence_setting(const Plugin& plugin, const Value& written);

// What a mechanism publishes for `release`, the output of its `apply` on `data`. It may borrow.
Frame published(const Mechanism& mechanism, FrameView data, FrameView release, Context& context);

struct Fitted {
  Mechanism mechanism;  // not ready if the budget is not met
  Sample judged;        // rows that the fit did not see
  bool learns = false;
  std::optional<Value> tuned{};        // the setting that tuning found
  std::optional<Tuned> outcome{};      // of tuning
  std::vector<Check> confirmations{};  // of that setting; each holds over all tries
  std::string refusal{};               // why the budget is not met
  bool steered_by_judged = false;      // so those rows cannot certify it
};

// What a release asks of a fit, beyond its entry.
struct FitAims {
  std::optional<double> max_leakage{};  // binds on a certificate, beside the entry's own budgets
  bool details = false;                 // the confirmations have a certificate, and who is exposed
  std::string unit = "nats";            // of messages
};

// The entry's steps as one mechanism, not yet prepared, with `tuned` for its tuned parameter.
// Its data may have marks that the source's lack.
Mechanism assemble(const Entry& entry, const LoadedSource& source, FrameView target,
                   const std::optional<Value>& tuned, Context& context, bool more_marks = false);

// Prepares a mechanism, and fits it if it learns.
void train(const Mechanism& mechanism, const Sample& sample, Context& context);

// Tunes to the entry's budget, and fills in all of `fitted` but its judged rows. `fits` says
// whether the mechanism itself learns.
void tune(const Entry& entry, const Rows& rows, bool fits, const FitAims& aims, const Bench& bench,
          Fitted& fitted);

Fitted fit_mechanism(const Entry& entry, const Rows& rows, const Bench& bench,
                     const FitAims& aims = {});

}  // namespace leaklab::host
