// A column as a few symbols: bins of a number, or the common categories and one for the rest.
#pragma once

#include <leaklab/frame.hpp>

#include "columns/groups.hpp"

namespace leaklab::resample {

using Symbol = std::uint32_t;
using Symbols = std::vector<Symbol>;

// A column with its gaps, as its mark has them.
struct Field {
  ColumnView column;
  std::vector<bool> gaps;
  bool marked = false;
};

std::vector<Field> fields_of(FrameView frame);

struct Scale {
  bool numeric = false;
  std::vector<double> edges{};  // of a number: each bin but the last ends at one
  Symbols of_code{};            // of categories; the rare and the unknown get the last known symbol
  Symbol known = 1;             // the symbols of values; the next stands for a gap

  Symbol gap() const { return known; }
  std::size_t count() const { return std::size_t{known} + 1; }
  Symbols symbols_of(const Field& field) const;
  void check() const;

  static void fields(auto& self, auto& archive) {
    archive(self.numeric, self.edges, self.of_code, self.known);
  }
};

// At most `most` symbols, each of `fewest_rows` or more unless it is the rest's. Bins share both
// the rows and their distance from the median equally, so a long tail is cut finely.
Scale scale_of(const Field& field, std::size_t most, std::size_t fewest_rows);

std::vector<double> counts_of(const Symbols& symbols, std::size_t count);

// All columns together as one class, with numbers in at most `bins` bins. Beyond `most` classes the
// rarest become one.
columns::Groups classes_of(FrameView frame, std::size_t bins, std::size_t most);

}  // namespace leaklab::resample
