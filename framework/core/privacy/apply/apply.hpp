// The job of Session::apply, in two parts, since files are not written where plugins run.
#pragma once

#include <leaklab/apply.hpp>

#include "stages/source.hpp"

namespace leaklab::host {

Applied apply_fit(const ApplyRequest& request, const Bench& bench);
void write_applied(const std::filesystem::path& out, const Applied& applied);

}  // namespace leaklab::host
