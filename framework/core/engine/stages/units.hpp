// Where the unit of release is a window or a person, the rows that an attacker reads together.
#pragma once

#include "stages/source.hpp"

namespace leaklab::host {

// The cell of whole units, for one method. It borrows from the cell of their rows.
//
// A window is a row, whose secret is at stake, and the rows of its series that are nearest in time.
// A person is all rows of a group; where their secret varies, each row's is at stake in turn.
class UnitCell {
 public:
  // An estimator gets the rows of a unit side by side, and a mechanism that releases them all. A
  // measure gets every row, and beside it means and spreads over its unit.
  enum class Form : std::uint8_t { side_by_side, summarised };

  UnitCell(const Cell& rows, const Blocks& blocks, const LoadedSource& source, Form form,
           Context& context);

  const Cell& cell() const { return cell_; }

  // Empty if there is one unit for each person, since those are independent.
  const Blocks& blocks() const { return blocks_; }

 private:
  Cell cell_;
  Blocks blocks_;
  std::vector<Frame> frames_;
};

}  // namespace leaklab::host
