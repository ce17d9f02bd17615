// Which group and time each row of a table has, and the blocks that follow from that.
#pragma once

#include <leaklab/blocks.hpp>
#include <leaklab/frame.hpp>
#include <span>

#include "columns/groups.hpp"

namespace leaklab::dependent {

struct Layout {
  columns::Groups groups{};  // a single series is one group; independent rows have none
  // None unless the rows are serial. Those of two groups are further apart than any group is long.
  std::vector<std::int64_t> times{};
  bool groups_given = false;  // the question is about the rows of each group by themselves

  [[nodiscard]] bool independent() const { return groups.count == 0; }
  [[nodiscard]] bool serial() const { return !times.empty(); }
  [[nodiscard]] Layout of_rows(std::span<const std::size_t> rows) const;
};

// `groups` has one column or none. The rows of a series need not be adjacent, only in order. Throws
// BadInput if a row has no group.
Layout layout_of(FrameView groups, bool serial, std::size_t rows);

// The groups; or stretches of the series, whose length and reach follow from how long the columns
// stay alike.
Blocks blocks_of(const Layout& layout, FrameView frame);

// Takes out the `rows` that are close to any of the `others`.
void keep_apart(std::vector<std::size_t>& rows, std::span<const std::size_t> others,
                const Blocks& blocks);

}  // namespace leaklab::dependent
