// What a ColumnReader's two halves share. A cell is a value, or a NaN that carries a text's code.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "tables/dictionary.hpp"
#include "tables/numbers.hpp"

namespace leaklab::tables {

inline constexpr std::uint64_t quiet_nan = 0x7FF8'0000'0000'0000;
inline constexpr double largest_exact_integer = 0x1p53;

inline double boxed(std::size_t code) { return std::bit_cast<double>(quiet_nan | code); }
inline std::size_t unboxed(double cell) { return std::bit_cast<std::uint64_t>(cell) & ~quiet_nan; }

inline bool is_whole(double value) {
  return std::abs(value) <= largest_exact_integer &&
         static_cast<double>(static_cast<std::int64_t>(value)) == value;
}

// Too few of the cells can be quantities even for a warning. It spares parsing each in four ways.
inline bool is_mostly_words(const Dictionary& texts) {
  std::size_t words = 0;
  std::size_t others = 0;
  for (std::size_t code = 0; code < texts.size(); ++code) {
    (is_plain_word(texts.text(code)) ? words : others) += texts.count(code);
  }
  return 4 * others < words;
}

}  // namespace leaklab::tables
