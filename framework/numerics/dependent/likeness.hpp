// How alike rows are for being near in time, or in one group.
#pragma once

#include <leaklab/frame.hpp>
#include <span>
#include <utility>

#include "columns/groups.hpp"

namespace leaklab::dependent {

using columns::Row;
using Pairs = std::vector<std::pair<Row, Row>>;

// Each row with another of its group.
Pairs pairs_in_groups(const columns::Groups& groups);

class Timeline {
 public:
  // Borrows the times, which are distinct.
  explicit Timeline(std::span<const std::int64_t> times);

  [[nodiscard]] Pairs pairs_at(std::int64_t lag) const;

 private:
  std::span<const std::int64_t> times_;
  std::vector<Row> in_order_;
};

struct Alike {
  double correlation = 0;  // the largest in any column
  // How much denser one row's law is around its partner than the law of all rows is, less 1. For
  // normal columns that is the product of 1 / (1 − ρ²). An estimate on G groups errs by about half
  // of this over G.
  double excess = 0;

  // Up to here that error is no more than the spread of an estimate under independence.
  [[nodiscard]] bool slight() const { return excess <= 1; }
};

class Likeness {
 public:
  // With `within`, what the rows of each of its groups share does not count.
  explicit Likeness(FrameView frame, const columns::Groups* within = nullptr);

  [[nodiscard]] Alike of(const Pairs& pairs) const;

 private:
  struct Column {
    // Standardised: a number's rank and its distance from the middle rank, or the commonest
    // classes.
    columns::Table traits;
    double freedom = 1;  // of a category, its effective number of classes less one
  };

  std::vector<Column> columns_;
};

// What a linear fit to the given columns leaves of each number, or class, of the target.
Frame unexplained(FrameView target, FrameView given);

// Whether some column changes less from one row to the next than it does further on, as in a series
// or in runs of one group. Sorting the rows by one column does not make them look so.
bool looks_dependent(FrameView side, FrameView given = {});

}  // namespace leaklab::dependent
