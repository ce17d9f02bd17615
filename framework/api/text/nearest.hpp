// Help for a name that was mistyped.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace leaklab::host {

// The name at the least edit distance, case aside; nothing if there are no names.
std::optional<std::string> nearest(const std::string& typed, const std::vector<std::string>& names);

// `the nearest is "x", of x, y, z`, to end an error message. Long lists are cut.
std::string nearest_of(const std::string& typed, const std::vector<std::string>& names);

std::string joined(const std::vector<std::string>& parts, const std::string& separator = ", ");

}  // namespace leaklab::host
