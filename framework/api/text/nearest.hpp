// What refusals of bad input are made of, such as help for a name that was mistyped.
#pragma once

#include <leaklab/error.hpp>

#include <optional>
#include <string>
#include <vector>

namespace leaklab::host {

inline void need(bool holds, const std::string& otherwise) {
  if (!holds) throw BadInput(otherwise);
}

// The name at the least edit distance, case aside; nothing if there are no names.
std::optional<std::string> nearest(const std::string& typed, const std::vector<std::string>& names);

// `the nearest is "x", of x, y, z`, to end an error message. Long lists are cut.
std::string nearest_of(const std::string& typed, const std::vector<std::string>& names);

std::string joined(const std::vector<std::string>& parts, const std::string& separator = ", ");

}  // namespace leaklab::host
