// The plain types in which the shared numerics take and give columns.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace leaklab::columns {

// A borrowed column of finite numbers. A category is a code 0, 1, 2, ...
using Values = std::span<const double>;

// Borrowed columns of one length.
using Views = std::vector<Values>;

// Owned columns of one length.
using Table = std::vector<std::vector<double>>;

// Row numbers take 32 bits, which halves the memory traffic of sorting and searching.
using Row = std::uint32_t;

// The last step of SplitMix64 (Steele, Lea and Flood 2014). Saved fits hold hashes that it made.
inline std::uint64_t scrambled(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27U)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31U);
}

inline Views views_of(const Table& table) { return {table.begin(), table.end()}; }
Views views_of(Table&&) = delete;

inline Views joined(Views first, const Views& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class Value>
std::vector<Value> gather(std::span<const Value> values, std::span<const Row> rows) {
  std::vector<Value> picked(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) picked[i] = values[rows[i]];
  return picked;
}

inline Table gather(const Views& views, std::span<const Row> rows) {
  Table picked;
  picked.reserve(views.size());
  for (const Values values : views) picked.push_back(gather(values, rows));
  return picked;
}

}  // namespace leaklab::columns
