// The columns of a real and a released table, matched by name and cut into the same bins.
#pragma once

#include <array>
#include <leaklab/frame.hpp>

#include "columns/column.hpp"

namespace leaklab::fidelity {

enum Which : std::uint8_t { real, released };

// A category is a bin, by its label. Numbers have the real table's deciles, or a bin each if there
// are at most 20. A gap is bin 0.
struct Matched {
  std::string name;
  bool numeric = false;
  bool lost = false;  // the release lacks it, or has the other type; its rows then share a new bin
  std::size_t bin_count = 0;
  std::array<std::vector<columns::Row>, 2> bins{};
  std::array<columns::Values, 2> values{};  // of numbers, borrowed; a gap holds a stand-in

  bool gap(Which side, std::size_t row) const { return bins.at(side)[row] == 0; }
};

// One for each column of the real table. Either table may have marks.
std::vector<Matched> match(FrameView real_table, FrameView released_table);

// Some rows of one table.
struct Part {
  Which side;
  std::span<const std::size_t> rows;
};

std::vector<double> bin_shares(const Matched& column, const Part& part);

}  // namespace leaklab::fidelity
