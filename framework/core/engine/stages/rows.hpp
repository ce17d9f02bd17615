// The draw stage: which rows of a source each later stage sees.
#pragma once

#include "stages/source.hpp"

namespace leaklab::host {

// The rows of one source, size and repeat. They do not depend on mechanisms or methods. While a
// table is arranged by `key`, its samples borrow from it. Dependent rows come block by block, and
// no block is both fitted on and judged.
class Rows {
 public:
  Rows(const LoadedSource& source, std::size_t samples, std::int64_t seed, std::size_t repeat);

  const LoadedSource& source() const { return source_; }
  std::size_t count() const { return count_; }
  const std::string& key() const { return key_; }

  // The rows that methods see. A table keeps half of its rows back for a mechanism that learns.
  Sample judged(bool learns, const Bench& bench) const;

  // Rows that are never judged, in `parts` that share none. Their secret and target have no gaps.
  std::vector<Sample> training(std::size_t parts, const Bench& bench) const;

  // Of a law: rows that no other purpose gets.
  Sample drawn(const std::string& purpose, const Bench& bench) const;

  // Of a table: all its rows, the judged ones first; and the places of the first `count` of them.
  Sample all() const;
  std::vector<std::size_t> order(std::size_t count) const;

 private:
  Sample shuffled(std::size_t first, std::size_t count) const;
  Sample at(std::span<const std::size_t> places) const;

  // The nearest place in the order at which a block starts.
  std::size_t edge_near(std::size_t place) const;
  Sample training_blocks(std::size_t part, std::size_t parts) const;

  const LoadedSource& source_;
  std::size_t count_;
  std::string key_;
};

}  // namespace leaklab::host
