// Puts the levels of a categorical column in an order that does not depend on that of its rows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace leaklab::tables {

// The places of the names: first the numbers, by value, so that 9 precedes 10; then the others, by
// their bytes. Equal names come together. No name holds a NUL.
std::vector<std::uint32_t> level_order(std::span<const std::string_view> names);

}  // namespace leaklab::tables
