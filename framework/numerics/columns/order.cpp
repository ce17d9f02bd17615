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

template <unsigned Digits, unsigned Bits, class Key>
std::vector<Keyed> radix_sorted(Values values, Key key_of) {
  constexpr std::uint32_t mask = (1U << Bits) - 1;
  std::vector<Keyed> items(values.size());
  std::array<std::array<Row, mask + 1>, Digits> starts{};
  for (Row row = 0; row < values.size(); ++row) {
    const std::uint32_t key = key_of(values[row], Digits * Bits);
    items[row] = {key, row};
    for (unsigned digit = 0; digit < Digits; ++digit)
      ++starts[digit][(key >> (digit * Bits)) & mask];
  }
  std::vector<Keyed> moved(items.size());
  for (unsigned digit = 0; digit < Digits; ++digit) {
    auto& start = starts[digit];
    std::exclusive_scan(start.begin(), start.end(), start.begin(), Row{0});
    for (const Keyed item : items) moved[start[(item.key >> (digit * Bits)) & mask]++] = item;
    items.swap(moved);
  }
  return items;
}

// Evenly spread values need fewer digits, as steps of one width.
std::vector<Keyed> roughly_sorted(Values values) {
  constexpr std::size_t looks = 32;
  std::array<double, looks> seen{};
  for (std::size_t i = 0; i < looks; ++i) seen[i] = values[i * values.size() / looks];
  std::ranges::sort(seen);
  const double range = seen.back() - seen.front();
  const bool even =
      range > 1e-200 && range < 1e200 && range < 8 * (seen[3 * looks / 4] - seen[looks / 4]);
  if (!even || values.size() > 1U << 17U) {
    // Measuring from one of the values keeps the keys distinct under a large offset.
    return radix_sorted<3, 11>(
        values, [&](double value, unsigned) { return coarse_key(value - values[0]); });
  }
  const auto step = [low = seen.front() - (range / 2), scale = 0.5 / range](double value,
                                                                            unsigned bits) {
    const double share = std::min(std::max(0.0, (value - low) * scale), 1.0);
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(share * ((1U << bits) - 1)));
  };
  return values.size() <= 1U << 12U ? radix_sorted<2, 9>(values, step)
                                    : radix_sorted<2, 11>(values, step);
}

void sort_exactly(Sorted& result, std::size_t first, std::size_t last) {
  if (std::is_sorted(result.values.data() + first, result.values.data() + last)) return;
  if (last - first == 2) {
    std::swap(result.values[first], result.values[first + 1]);
    std::swap(result.rows[first], result.rows[first + 1]);
    return;
  }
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
  const std::vector<Keyed> items = roughly_sorted(values);
  result.rows.resize(size);
  for (std::size_t i = 0; i < size; ++i) result.rows[i] = items[i].row;
  result.values = gather(values, result.rows);
  // Values can be out of order only where they share a key.
  for (std::size_t last = 1; last < size; ++last) {
    if (result.values[last - 1] <= result.values[last]) continue;
    std::size_t first = last - 1;
    while (first > 0 && items[first - 1].key == items[first].key) --first;
    while (last + 1 < size && items[last + 1].key == items[first].key) ++last;
    sort_exactly(result, first, last + 1);
  }
  return result;
}

}  // namespace leaklab::columns
