// Shows what an audit found. `confidence` is that of all the findings together.
#pragma once

#include "audit/trial.hpp"

namespace leaklab::cli {

void print_verdict(const std::vector<audit::Finding>& findings, double confidence);
void print_verdict_json(const std::vector<audit::Finding>& findings, double confidence);

}  // namespace leaklab::cli
