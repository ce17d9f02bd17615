// Puts the levels of a categorical column in an order that does not depend on that of its rows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace leaklab::tables {

// For a loop that takes names out of order, with that many `left`: asks memory early for the view
// of one name and the letters of a nearer one. `place` tells which name comes so many turns later.
template <class Place>
[[gnu::always_inline]] inline void fetch_ahead(std::span<const std::string_view> names,
                                               std::size_t left, const Place& place) {
  constexpr std::size_t turns = 16;
  if (left > 2 * turns) __builtin_prefetch(&names[place(2 * turns)]);
  if (left > turns) __builtin_prefetch(names[place(turns)].data());
}

// The places of the names: first the numbers, by value, so that 9 precedes 10; then the others, by
// their bytes. Equal names come together. No name holds a NUL.
std::vector<std::uint32_t> level_order(std::span<const std::string_view> names);

}  // namespace leaklab::tables
