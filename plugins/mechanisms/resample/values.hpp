// The values that a column's symbols are released as. None is a value that few rows have.
#pragma once

#include <leaklab/context.hpp>

#include "scale.hpp"

namespace leaklab::resample {

// Uniform on an interval, which is a point for a number that many rows share.
struct Piece {
  double low = 0;
  double high = 0;
  double rows = 0;  // in this and the earlier pieces of its bin

  static void fields(auto& self, auto& archive) { archive(self.low, self.high, self.rows); }
};

struct Values {
  Symbols drawn{};                         // the symbols that are released, ascending
  std::vector<std::string> labels{};       // of categories: one for each of those but the gap
  std::vector<std::vector<Piece>> bins{};  // of numbers: likewise
  bool whole = false;
  bool marked = false;

  // `places` are among `drawn`. Adds the column to `table`, and any mark to `marks`.
  void write(const std::string& name, const Scale& scale, const Symbols& places, Random& random,
             Frame& table, Frame& marks) const;
  void check(const Scale& scale) const;

  static void fields(auto& self, auto& archive) {
    archive(self.drawn, self.labels, self.bins, self.whole, self.marked);
  }
};

// A value counts as shared if `min_count` rows have it. Other numbers are pooled with their
// neighbours into pieces that keep their mean. Other categories are not drawn, or become "*" with a
// warning if together they are common.
Values values_of(const Field& field, const Scale& scale, std::size_t min_count,
                 const Context& context);

}  // namespace leaklab::resample
