// One run of the measure dp_audit, on a mechanism's outputs or on two files of samples.
#pragma once

#include <leaklab/audit.hpp>
#include <leaklab/handles.hpp>

#include "stages/rows.hpp"

namespace leaklab::audit {

// The neighbouring inputs on which a mechanism is tried. Each pair is a frame of two rows.

// Frames whose columns a mechanism may or may not accept: one, two and five numbers, then two and
// five categories. If the settings have `bounds` or `categories` by column, only those columns,
// with the ends of each as its two rows.
std::vector<Frame> usual_shapes(const Value& settings);

// Pairs with the columns of `shape`, as far apart as the claim's neighbours allow.
std::vector<Frame> usual_pairs(FrameView shape, const Claim& claim);

// The pair that a user typed. Throws BadInput.
Frame typed_pair(const std::vector<std::string>& first, const std::vector<std::string>& second,
                 const Value& settings);

// As in "(0, 1) and (1, 0)".
std::string pair_text(FrameView pair);

struct Test {
  double epsilon = unknown;  // the claim
  double delta = 0;
  double confidence = 0.99;
  bool bits = false;
  double steps = 1;  // between the inputs; the claim is that for all of them together
};

using Finding = Audit::Finding;

// Draws under each row of `pair`, from a mechanism that is prepared for it.
Finding try_pair(const Mechanism& mechanism, FrameView pair, std::size_t draws, const Test& test,
                 Context& context);

// The samples may hold NaN for a missing number, and infinities. Throws BadInput if their numbers
// of columns differ, or either has no rows.
Finding try_samples(FrameView first, FrameView second, const Test& test, Context& context);

// The job of Session::audit.
Audit audit(const AuditRequest& request, const host::Bench& bench);

}  // namespace leaklab::audit
