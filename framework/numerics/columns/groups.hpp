// Partitions of the rows: by category, by bin, or by several of those at once.
#pragma once

#include <span>
#include <vector>

#include "columns/column.hpp"

namespace leaklab::columns {

// Groups are numbered from 0 and none is empty, so there are never more groups than rows.
struct Groups {
  std::vector<Row> of_row;
  std::size_t count = 0;
};

Groups one_group(std::size_t rows);

// The groups keep the order of the codes, which are whole numbers from 0.
Groups groups_of_codes(Values codes);

// Rows share a group when they agree in every column of codes.
Groups groups_of_codes(const Views& codes, std::size_t rows);

// Rows share a group when they do in both `first` and `second`. Time and memory are linear in the
// rows, however many combinations there could be.
Groups crossed(const Groups& first, const Groups& second);

std::vector<Row> sizes(const Groups& groups);

// The rows of each group, ascending.
class Members {
 public:
  explicit Members(const Groups& groups);

  std::span<const Row> operator[](std::size_t group) const {
    return std::span(rows_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<Row> rows_;
  std::vector<Row> starts_;
};

}  // namespace leaklab::columns
