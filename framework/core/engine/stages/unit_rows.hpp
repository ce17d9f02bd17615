// Which rows make up each window or person, and what a learner is shown of them.
#pragma once

#include "stages/source.hpp"

namespace leaklab::host {

class UnitRows {
 public:
  // A range of `order()`.
  struct Span {
    std::size_t first = 0;
    std::size_t last = 0;  // one past it

    std::size_t size() const { return last - first; }
  };

  UnitRows(const Blocks& blocks, const LoadedSource& source);

  // The rows, series by series and in time order. A position is an index into it.
  const std::vector<std::size_t>& order() const { return order_; }

  Span series_at(std::size_t position) const { return series_[position]; }

  // The unit around a position, or its nearest `most` rows.
  Span unit_at(std::size_t position, std::size_t most = SIZE_MAX) const;

  std::size_t widest() const { return widest_; }
  bool in_time_order() const { return serial_; }

 private:
  std::vector<std::size_t> order_;
  std::vector<Span> series_;         // by position
  std::vector<std::int64_t> times_;  // by position
  std::size_t widest_ = 1;
  bool serial_;
};

// For each row, columns about its unit: its size, and of each released column the mean and the
// spread, or the shares of the commonest categories. In a series, also over ever shorter stretches.
Frame unit_summaries(const UnitRows& units, FrameView release);

}  // namespace leaklab::host
