#include "columns/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace leaklab::columns {
namespace {

// With fewer distinct rows, their counts share a factor by chance too often.
constexpr std::size_t least_distinct_rows = 16;
constexpr double least_share_repeated = 0.05;
constexpr double least_share_of_fine_column = 0.95;
constexpr double most_rows_per_distinct = 4;
constexpr std::size_t sample_rows = 1024;

using Hash = std::uint64_t;

// The finaliser of SplitMix64.
Hash mixed(Hash state, double value) {
  state += std::bit_cast<Hash>(value + 0.0) + 0x9e3779b97f4a7c15U;
  state = (state ^ (state >> 30U)) * 0xbf58476d1ce4e5b9U;
  state = (state ^ (state >> 27U)) * 0x94d049bb133111ebU;
  return state ^ (state >> 31U);
}

Hash row_hash(const Views& table, std::size_t row) {
  Hash hash = 0;
  for (const Values values : table) hash = mixed(hash, values[row]);
  return hash;
}

// How often each of the distinct rows with the lowest hashes occurs. Sampling by hash keeps or
// drops all the copies of a row together.
struct Sample {
  std::unordered_map<Hash, std::size_t> occurrences;
  Hash highest = ~Hash{0};
};

Sample sample_of(const Views& table) {
  Sample sample;
  for (std::size_t row = 0; row < table.front().size(); ++row) {
    const Hash hash = row_hash(table, row);
    if (hash > sample.highest) continue;
    ++sample.occurrences[hash];
    if (sample.occurrences.size() > sample_rows) {
      sample.highest /= 2;
      std::erase_if(sample.occurrences,
                    [&](const auto& entry) { return entry.first > sample.highest; });
    }
  }
  return sample;
}

// Whether the column's value nearly always settles the whole row, and the rows repeat all the same.
bool repeats_only_with_its_row(Values values, const Views& table, Hash highest) {
  std::unordered_set<Hash> distinct_values;
  std::unordered_set<Hash> distinct_rows;
  std::size_t rows = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Hash hash = mixed(0, values[row]);
    if (hash > highest) continue;
    ++rows;
    distinct_values.insert(hash);
    distinct_rows.insert(row_hash(table, row));
  }
  const auto nearly_all = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) >= least_share_of_fine_column * static_cast<double>(whole);
  };
  return distinct_values.size() >= least_distinct_rows &&
         nearly_all(distinct_values.size(), distinct_rows.size()) &&
         nearly_all(rows - distinct_rows.size(), rows - distinct_values.size());
}

}  // namespace

bool has_copied_rows(const Views& table) {
  if (table.empty()) return false;
  const Sample sample = sample_of(table);
  const std::size_t distinct = sample.occurrences.size();
  if (distinct < least_distinct_rows) return false;

  std::size_t common_factor = 0;
  std::size_t repeated = 0;
  for (const auto& [hash, count] : sample.occurrences) {
    common_factor = std::gcd(common_factor, count);
    repeated += count > 1 ? 1 : 0;
  }
  if (common_factor > 1) return true;
  if (static_cast<double>(repeated) < least_share_repeated * static_cast<double>(distinct)) {
    return false;
  }
  // A few values that fill the table are categories, even if one column settles the others.
  const double sampled_share = static_cast<double>(sample.highest) / static_cast<double>(~Hash{0});
  const double sampled_rows = sampled_share * static_cast<double>(table.front().size());
  if (sampled_rows > most_rows_per_distinct * static_cast<double>(distinct)) return false;
  return std::ranges::any_of(table, [&](Values values) {
    return repeats_only_with_its_row(values, table, sample.highest);
  });
}

}  // namespace leaklab::columns
