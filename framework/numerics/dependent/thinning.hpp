// Estimates on dependent rows by a method for independent ones: the mean over sets of rows that are
// far apart, such as one row of each person (Hoffman, Sen and Weinberg 2001).
//
// Leaving only a row's own block out of its neighbours would not do: the rows of every other block
// still come in clumps, which makes a neighbour estimate far too low.
#pragma once

#include <functional>
#include <leaklab/context.hpp>

#include "columns/column.hpp"

namespace leaklab::dependent {

class Thinning {
 public:
  using Rows = std::span<const columns::Row>;

  // Rows that are only slightly alike stay together, in one set. Borrows the blocks.
  Thinning(const Blocks& blocks, FrameView frame, std::size_t most_sets);

  [[nodiscard]] const std::vector<std::vector<columns::Row>>& sets() const { return sets_; }
  [[nodiscard]] bool keeps_all() const { return sets_.front().size() == blocks_.of_row.size(); }

  // By how much the likeness that is left in a set widens its own interval.
  [[nodiscard]] double widening() const { return widening_; }

  // Of one value for each set, weighed by their rows.
  [[nodiscard]] double mean(std::span<const double> values) const;

  // Half the width of a 95% interval for the mean of `statistic`, by leaving out each of `folds`
  // parts of the blocks in turn. Unknown with one block. Several threads may call the statistic.
  [[nodiscard]] double jackknife(const std::function<double(Rows)>& statistic, std::size_t folds,
                                 Random& random, std::size_t threads) const;

  // Says how the rows were thinned. Where too few would have been left, it warns, and lowers the
  // interval by what their likeness may have added.
  void qualify(Estimate& estimate, const Context& context) const;

 private:
  void thin_series(FrameView frame, std::size_t most_sets);
  void thin_groups(FrameView frame, std::size_t most_sets);

  const Blocks& blocks_;
  std::vector<std::vector<columns::Row>> sets_;
  std::string manner_;
  double widening_ = 1;
  double crowding_ = 0;  // in nats
};

}  // namespace leaklab::dependent
