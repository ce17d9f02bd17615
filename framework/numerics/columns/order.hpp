// Sorting a column, which bounds the speed of every estimator in one dimension.
#pragma once

#include <vector>

#include "columns/column.hpp"

namespace leaklab::columns {

struct Sorted {
  std::vector<double> values;  // ascending
  std::vector<Row> rows;       // where each value came from
};

// Takes linear time on all but contrived input. Equal values keep the order of their rows.
Sorted sorted(Values values);

// Calls visit(first, last) for each run [first, last) of equal elements.
template <class Value, class Visit>
void for_each_run(const std::vector<Value>& ascending, Visit visit) {
  for (std::size_t first = 0, last = 0; first < ascending.size(); first = last) {
    while (last < ascending.size() && ascending[last] == ascending[first]) ++last;
    visit(first, last);
  }
}

}  // namespace leaklab::columns
