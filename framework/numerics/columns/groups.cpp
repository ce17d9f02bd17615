#include "columns/groups.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace leaklab::columns {
namespace {

// Renumbers labels below `bound` so that the unused ones leave no gaps.
Groups compacted(std::vector<Row> labels, std::size_t bound) {
  std::vector<Row> number(bound + 1);
  for (const Row label : labels) number[label] = 1;
  std::exclusive_scan(number.begin(), number.end(), number.begin(), Row{0});
  for (Row& label : labels) label = number[label];
  return {std::move(labels), number.back()};
}

Groups crossed_sparsely(const Groups& first, const Groups& second) {
  Groups result{std::vector<Row>(first.of_row.size()), 0};
  const Members members(first);
  // The newest group made from each group of `second`, plus one.
  std::vector<Row> newest(second.count);
  for (std::size_t group = 0; group < first.count; ++group) {
    const std::size_t made_before = result.count;
    for (const Row row : members[group]) {
      Row& made = newest[second.of_row[row]];
      if (made <= made_before) made = static_cast<Row>(++result.count);
      result.of_row[row] = made - 1;
    }
  }
  return result;
}

}  // namespace

Groups one_group(std::size_t rows) { return {std::vector<Row>(rows), rows > 0 ? 1U : 0U}; }

Groups groups_of_codes(Values codes) {
  if (codes.empty()) return {};
  std::vector<Row> labels(codes.size());
  std::ranges::transform(codes, labels.begin(), [](double code) { return static_cast<Row>(code); });
  const std::size_t bound = std::size_t{std::ranges::max(labels)} + 1;
  return compacted(std::move(labels), bound);
}

Groups groups_of_codes(const Views& codes, std::size_t rows) {
  Groups result = one_group(rows);
  for (const Values column : codes) result = crossed(result, groups_of_codes(column));
  return result;
}

Groups crossed(const Groups& first, const Groups& second) {
  if (first.count <= 1) return second;
  if (second.count <= 1) return first;
  const std::size_t rows = first.of_row.size();
  if (first.count * second.count > rows) return crossed_sparsely(first, second);
  std::vector<Row> labels(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    labels[row] = first.of_row[row] * static_cast<Row>(second.count) + second.of_row[row];
  }
  return compacted(std::move(labels), first.count * second.count);
}

std::vector<Row> sizes(const Groups& groups) {
  std::vector<Row> result(groups.count);
  for (const Row group : groups.of_row) ++result[group];
  return result;
}

Members::Members(const Groups& groups) : rows_(groups.of_row.size()), starts_(sizes(groups)) {
  starts_.push_back(0);
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), Row{0});
  std::vector<Row> next = starts_;
  for (Row row = 0; row < rows_.size(); ++row) rows_[next[groups.of_row[row]]++] = row;
}

}  // namespace leaklab::columns
