// The rule of growth in abi.h. A sized struct from the other side is reached only through these.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace leaklab::detail {

// The bytes that both sides know of, in whole words so that no pointer is cut.
template <class Raw>
std::size_t shared_size(const Raw* theirs) {
  std::size_t size = 0;
  if (theirs != nullptr) std::memcpy(&size, theirs, sizeof(size));
  return std::min(size - (size % sizeof(size)), sizeof(Raw));
}

// Members that `theirs` lacks are zero. The copy's `size` covers the rest, so it can be lent on.
template <class Raw>
Raw read_sized(const Raw* theirs) {
  Raw ours{};
  const std::size_t size = shared_size(theirs);
  if (size > 0) std::memcpy(&ours, theirs, size);
  ours.size = size;
  return ours;
}

// Leaves their `size`, and the members that only they have, as they are.
template <class Raw>
void write_sized(Raw* theirs, Raw ours) {
  const std::size_t size = shared_size(theirs);
  if (size == 0) return;
  ours.size = theirs->size;
  std::memcpy(theirs, &ours, size);
}

// A function that is missing does nothing, and gives zero.
template <class Result, class... Declared, class... Given>
Result call_if_given(Result (*function)(Declared...), Given... arguments) {
  return function == nullptr ? Result() : function(arguments...);
}

}  // namespace leaklab::detail
