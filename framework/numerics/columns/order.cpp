#include "columns/order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace leaklab::columns {
namespace {

constexpr std::size_t least_rows_for_radix = 256;
constexpr unsigned digit_bits = 11;
constexpr unsigned digits = 3;
constexpr std::uint32_t digit_mask = (1U << digit_bits) - 1;

struct Keyed {
  std::uint32_t key;
  Row row;
};

// An integer that never falls as `value` rises. Close values may share one.
std::uint32_t coarse_key(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  // Adding zero turns -0 into +0.
  const float rounded = static_cast<float>(std::clamp(value, -largest, largest)) + 0.0F;
  const auto bits = std::bit_cast<std::uint32_t>(rounded);
  return bits ^ ((0U - (bits >> 31U)) | 0x80000000U);
}

std::vector<Keyed> radix_sorted(Values values) {
  std::vector<Keyed> items(values.size());
  std::array<std::array<Row, digit_mask + 1>, digits> starts{};
  for (Row row = 0; row < values.size(); ++row) {
    // Measuring from one of the values keeps the keys distinct under a large offset.
    const std::uint32_t key = coarse_key(values[row] - values[0]);
    items[row] = {key, row};
    for (unsigned digit = 0; digit < digits; ++digit) {
      ++starts[digit][(key >> (digit * digit_bits)) & digit_mask];
    }
  }
  std::vector<Keyed> moved(items.size());
  for (unsigned digit = 0; digit < digits; ++digit) {
    auto& start = starts[digit];
    std::exclusive_scan(start.begin(), start.end(), start.begin(), Row{0});
    for (const Keyed item : items) {
      moved[start[(item.key >> (digit * digit_bits)) & digit_mask]++] = item;
    }
    items.swap(moved);
  }
  return items;
}

void sort_exactly(Sorted& result, std::size_t first, std::size_t last) {
  if (std::is_sorted(result.values.data() + first, result.values.data() + last)) return;
  std::vector<std::pair<double, Row>> pairs(last - first);
  for (std::size_t i = first; i < last; ++i) pairs[i - first] = {result.values[i], result.rows[i]};
  std::sort(pairs.begin(), pairs.end());
  for (std::size_t i = first; i < last; ++i) {
    std::tie(result.values[i], result.rows[i]) = pairs[i - first];
  }
}

}  // namespace

Sorted sorted(Values values) {
  const std::size_t size = values.size();
  if (size > std::numeric_limits<Row>::max()) throw std::length_error("more than 2^32 rows");
  Sorted result;
  if (size < least_rows_for_radix) {
    result.values.assign(values.begin(), values.end());
    result.rows.resize(size);
    std::iota(result.rows.begin(), result.rows.end(), Row{0});
    sort_exactly(result, 0, size);
    return result;
  }
  const std::vector<Keyed> items = radix_sorted(values);
  result.rows.resize(size);
  for (std::size_t i = 0; i < size; ++i) result.rows[i] = items[i].row;
  result.values = gather(values, result.rows);
  for (std::size_t first = 0, last = 0; first < size; first = last) {
    while (last < size && items[last].key == items[first].key) ++last;
    if (last - first > 1) sort_exactly(result, first, last);
  }
  return result;
}

}  // namespace leaklab::columns
