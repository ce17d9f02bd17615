// What the reader refuses to go beyond.
#pragma once

#include <cstddef>

namespace leaklab::tables {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr std::size_t max_columns = 100'000;
inline constexpr std::size_t max_cell_bytes = mebibyte;
inline constexpr std::size_t max_row_bytes = 16 * mebibyte;
inline constexpr std::size_t max_text_bytes = 64 * mebibyte;  // of a file read by `read_text`

}  // namespace leaklab::tables
