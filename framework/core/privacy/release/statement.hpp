// What a data owner is told about a release.
#pragma once

#include "release/release.hpp"

namespace leaklab::host {

std::string statement(const ReleasePlan& plan, const Release& release, const std::string& file);

}  // namespace leaklab::host
