#include "tables/levels.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <tuple>

#include "tables/numbers.hpp"

namespace leaklab::tables {
namespace {

// Eight bytes of a name as a number. Comparing the names themselves would miss the cache each time.
struct LevelKey {
  std::uint64_t bytes;
  std::uint32_t place;
};

std::uint64_t bytes_at(std::string_view name, std::size_t depth) {
  std::uint64_t bytes = 0;
  if (depth + 8 <= name.size()) {
    std::memcpy(&bytes, name.data() + depth, 8);
  } else if (depth < name.size()) {
    std::memcpy(&bytes, name.data() + depth, name.size() - depth);
  }
  return __builtin_bswap64(bytes);
}

// By radix from the last byte, passing over those in which all keys agree.
void sort_by_bytes(std::span<LevelKey> keys) {
  constexpr std::size_t few = 256;
  if (keys.size() < few) {
    std::ranges::sort(keys, {}, &LevelKey::bytes);
    return;
  }
  std::uint64_t differing = 0;
  for (const LevelKey& key : keys) differing |= key.bytes ^ keys.front().bytes;
  std::vector<LevelKey> spare(differing == 0 ? 0 : keys.size());
  std::span<LevelKey> from = keys;
  std::span<LevelKey> to = spare;
  for (int shift = 0; shift < 64; shift += 8) {
    if (((differing >> shift) & 0xFF) == 0) continue;
    std::array<std::size_t, 256> starts{};
    for (const LevelKey& key : from) ++starts[(key.bytes >> shift) & 0xFF];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const LevelKey& key : from) to[starts[(key.bytes >> shift) & 0xFF]++] = key;
    std::swap(from, to);
  }
  if (from.data() != keys.data()) std::ranges::copy(from, keys.begin());
}

void sort_by_names(std::span<LevelKey> all, std::span<const std::string_view> names) {
  // Runs of keys whose names agree up to a depth.
  std::vector<std::pair<std::span<LevelKey>, std::size_t>> runs{{all, 0}};
  while (!runs.empty()) {
    const auto [keys, depth] = runs.back();
    runs.pop_back();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      fetch_ahead(names, keys.size() - i, [&](std::size_t ahead) { return keys[i + ahead].place; });
      keys[i].bytes = bytes_at(names[keys[i].place], depth);
    }
    sort_by_bytes(keys);
    for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
      while (end < keys.size() && keys[end].bytes == keys[first].bytes) ++end;
      const bool goes_on = (keys[first].bytes & 0xFF) != 0;
      if (end - first > 1 && goes_on)
        runs.emplace_back(keys.subspan(first, end - first), depth + 8);
    }
  }
}

}  // namespace

std::vector<std::uint32_t> level_order(std::span<const std::string_view> names) {
  std::vector<std::pair<double, std::uint32_t>> numbers;
  std::vector<LevelKey> others;
  others.reserve(names.size());
  for (std::uint32_t place = 0; place < names.size(); ++place) {
    if (const auto number = parse_plain_number(names[place], '.')) {
      numbers.emplace_back(*number, place);
    } else {
      others.push_back({0, place});
    }
  }
  std::ranges::sort(numbers, [&](const auto& left, const auto& right) {
    return std::tie(left.first, names[left.second]) < std::tie(right.first, names[right.second]);
  });
  sort_by_names(others, names);
  std::vector<std::uint32_t> order;
  order.reserve(names.size());
  for (const auto& number : numbers) order.push_back(number.second);
  for (const LevelKey& key : others) order.push_back(key.place);
  return order;
}

}  // namespace leaklab::tables
