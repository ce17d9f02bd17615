// One run of the measure dp_audit, on a mechanism's outputs or on two files of samples.
#pragma once

#include <leaklab/audit.hpp>

#include "stages/rows.hpp"

namespace leaklab::audit {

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
