#pragma once

#include <algorithm>
#include <string>

namespace leaklab::host {

// Of a text in UTF-8.
inline std::size_t letters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace leaklab::host
