// Limits that TOML text must keep before it is parsed: the parser builds its whole tree first, and
// walks it by recursion.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace leaklab::host {

inline constexpr std::size_t most_levels = 256;
inline constexpr std::size_t most_values = 5'000'000;

// Throws BadInput, starting with `place(line)`. Each part of a header or key is a level, and so is
// each list.
void check_nesting(std::string_view text, const std::function<std::string(std::size_t)>& place);

}  // namespace leaklab::host
