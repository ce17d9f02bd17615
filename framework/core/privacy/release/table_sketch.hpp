// Tells whether two tables hold mostly the same rows, in any order, from 8 kB about each.
#pragma once

#include <leaklab/frame.hpp>

#include <array>

#include "store/encoding.hpp"

namespace leaklab::host {

// Each row adds 1 or -1 to one counter, both chosen by its hash (Charikar, Chen and Farach-Colton
// 2002). Saved fits hold the counters, so the hash is part of their format.
class TableSketch {
 public:
  explicit TableSketch(FrameView table);
  explicit TableSketch(Decoder& in);

  void encode(Encoder& out) const;

  // The rows that only one of the tables has, with a standard error of at most 4.5% of that number.
  double unshared_rows(const TableSketch& other) const;

  // Whether about three quarters of their rows, or more, are in both.
  bool resembles(const TableSketch& other) const;

 private:
  std::uint64_t rows_;
  std::array<double, 1024> counters_{};
};

}  // namespace leaklab::host
