// Rows as a network takes them: numbers, then an indicator for each level of each category.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "neural/network.hpp"

namespace leaklab::neural {

using Row = std::uint32_t;
using Rows = std::span<const Row>;

// Indicators are spelled out only chunk by chunk, so memory does not grow with the levels.
struct Features {
  std::size_t width = 0;           // numbers and indicators together
  std::size_t numbers = 0;         // numeric columns
  std::size_t categories = 0;      // categorical columns
  std::vector<float> values;       // rows x numbers
  std::vector<std::uint32_t> lit;  // rows x categories: the unit whose indicator is 1

  auto operator<=>(const Features&) const = default;

  // Zero when there are no columns.
  std::size_t rows() const {
    return (values.size() + lit.size()) / std::max<std::size_t>(numbers + categories, 1);
  }

  void write(Rows rows, Block block) const {
    for (std::size_t unit = 0; unit < numbers; ++unit) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        block(unit, i) = values[rows[i] * numbers + unit];
      }
    }
    for (std::size_t unit = numbers; unit < width; ++unit) {
      std::fill_n(&block(unit, 0), rows.size(), 0.0F);
    }
    for (std::size_t column = 0; column < categories; ++column) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        block(lit[rows[i] * categories + column], i) = 1;
      }
    }
  }
};

// Some rows of one side, in random order: row i of A and row i + shift of B are then a draw from
// the joint law when the shift is 0, and from the product of the marginals otherwise.
struct Selection {
  const Features* features;
  Rows rows;

  // `count` rows from `first` on, going round at the end.
  void write(std::size_t first, std::size_t count, Block block) const {
    first %= rows.size();
    const std::size_t before_end = std::min(count, rows.size() - first);
    features->write(rows.subspan(first, before_end), block);
    if (before_end < count) {
      features->write(rows.first(count - before_end), block.from_row(before_end));
    }
  }
};

struct Pairs {
  Selection a;
  Selection b;

  std::size_t size() const { return a.rows.size(); }

  void write(std::size_t first, std::size_t count, std::size_t shift, Block block) const {
    a.write(first, count, block);
    b.write(first + shift, count, block.from_unit(a.features->width));
  }
};

}  // namespace leaklab::neural
