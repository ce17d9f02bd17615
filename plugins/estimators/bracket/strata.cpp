// Splits rows into strata of similar data, so that one row of each can stand for the rest. Any
// split keeps the bounds valid; a good one makes them tight.
#include <algorithm>
#include <span>

#include "columns/transform.hpp"
#include "mixture.hpp"

namespace leaklab::bracket {
namespace {

using columns::Row;

struct Stratum {
  std::span<Row> rows;
  double scatter = 0;      // the sum of squares about the mean
  std::size_t column = 0;  // where to cut
  double cut = 0;

  bool operator<(const Stratum& other) const { return scatter < other.scatter; }
};

Stratum describe(std::span<Row> rows, const columns::Table& table) {
  Stratum stratum{rows};
  double widest = 0;
  for (std::size_t column = 0; column < table.size(); ++column) {
    const double origin = table[column][rows.front()];
    double sum = 0;
    double squares = 0;
    for (const Row row : rows) {
      const double offset = table[column][row] - origin;
      sum += offset;
      squares += offset * offset;
    }
    const double shift = sum / static_cast<double>(rows.size());
    const double scatter = std::max(0.0, squares - sum * shift);
    stratum.scatter += scatter;
    if (scatter <= widest) continue;
    widest = scatter;
    stratum.column = column;
    stratum.cut = origin + shift;
  }
  return stratum;
}

}  // namespace

columns::Groups stratify(FrameView data, const columns::Groups& classes, std::size_t wanted) {
  columns::Table table;
  for (const ColumnView column : data) table.push_back(columns::standardised(column.values()));

  std::vector<Row> order;
  order.reserve(data.rows());  // strata point into it
  std::vector<Stratum> heap;
  const auto add = [&](const Stratum& stratum) {
    heap.push_back(stratum);
    std::push_heap(heap.begin(), heap.end());
  };
  const columns::Members members(classes);
  for (std::size_t label = 0; label < classes.count; ++label) {
    order.insert(order.end(), members[label].begin(), members[label].end());
    add(describe(std::span(order).last(members[label].size()), table));
  }

  while (heap.size() < wanted && heap.front().scatter > 0) {
    std::pop_heap(heap.begin(), heap.end());
    const Stratum parent = heap.back();
    heap.pop_back();
    const auto is_low = [&](Row row) { return table[parent.column][row] < parent.cut; };
    const auto low_count = static_cast<std::size_t>(
        std::partition(parent.rows.begin(), parent.rows.end(), is_low) - parent.rows.begin());
    if (low_count == 0 || low_count == parent.rows.size()) {
      add({parent.rows});  // its values differ by rounding alone
      continue;
    }
    add(describe(parent.rows.first(low_count), table));
    add(describe(parent.rows.subspan(low_count), table));
  }

  std::sort(heap.begin(), heap.end(),
            [](const Stratum& a, const Stratum& b) { return a.rows.data() < b.rows.data(); });
  columns::Groups strata{std::vector<Row>(data.rows()), heap.size()};
  for (Row number = 0; number < heap.size(); ++number) {
    for (const Row row : heap[number].rows) strata.of_row[row] = number;
  }
  return strata;
}

}  // namespace leaklab::bracket
