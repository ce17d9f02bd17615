// What refusals of bad input are made of, such as help for a name that was mistyped.
#pragma once

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <optional>
#include <string>
#include <vector>

namespace leaklab::host {

inline void need(bool holds, const std::string& otherwise) {
  if (!holds) throw BadInput(otherwise);
}

// Formats the message only if it is needed.
template <class... Parts>
  requires(sizeof...(Parts) > 0)
void need(bool holds, fmt::format_string<Parts...> otherwise, Parts&&... parts) {
  if (!holds) throw BadInput(fmt::format(otherwise, std::forward<Parts>(parts)...));
}

// The name at the least edit distance, case aside, of those that are near: at most a third of the
// letters differ, or one starts a word of the other.
std::optional<std::string> nearest(const std::string& typed, const std::vector<std::string>& names);

// `the nearest is "x", of x, y, z`, or only the list, to end an error message. Long lists are cut.
std::string nearest_of(const std::string& typed, const std::vector<std::string>& names);

std::string joined(const std::vector<std::string>& parts, const std::string& separator = ", ");

// The first of each, in their order.
std::vector<std::string> without_repeats(std::vector<std::string> names);

// As in "a, b and 3 more".
std::string first_few(std::vector<std::string> parts, std::size_t most,
                      const std::string& separator = ", ");

}  // namespace leaklab::host
