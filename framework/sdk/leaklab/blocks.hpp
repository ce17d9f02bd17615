// How rows depend on each other. See leaklab_blocks.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/sized.hpp>

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

namespace leaklab {

// Empty for independent rows.
struct Blocks {
  std::vector<std::uint32_t> of_row{};
  std::size_t count = 0;
  std::vector<std::int64_t> places{};
  std::int64_t reach = 0;

  bool empty() const { return of_row.empty(); }

  // Whether neither row is evidence about the other.
  bool close(std::size_t first, std::size_t second) const {
    return empty() ? first == second : std::abs(places[first] - places[second]) <= reach;
  }

  // Those of some rows, as take_rows() orders them. Blocks are numbered anew, in their old order.
  template <class Rows>
  Blocks of_rows(const Rows& rows) const {
    if (empty()) return {};
    constexpr auto absent = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> numbers(count, absent);
    for (const auto row : rows) numbers[of_row[row]] = 0;
    Blocks taken{.reach = reach};
    for (std::uint32_t& number : numbers) {
      if (number != absent) number = static_cast<std::uint32_t>(taken.count++);
    }
    for (const auto row : rows) {
      taken.of_row.push_back(numbers[of_row[row]]);
      taken.places.push_back(places[row]);
    }
    return taken;
  }

  static Blocks from_raw(const leaklab_blocks* given) {
    const leaklab_blocks raw = detail::read_sized(given);
    if (raw.of_row == nullptr || raw.places == nullptr) return {};
    return {{raw.of_row, raw.of_row + raw.rows},
            raw.count,
            {raw.places, raw.places + raw.rows},
            raw.reach};
  }

  leaklab_blocks raw() const {
    return {sizeof(leaklab_blocks), of_row.size(), of_row.data(), count, places.data(), reach};
  }
};

}  // namespace leaklab
