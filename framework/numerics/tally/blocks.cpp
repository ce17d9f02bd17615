#include "tally/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "columns/groups.hpp"
#include "special/special.hpp"
#include "tally/means.hpp"

namespace leaklab::tally {

std::vector<std::size_t> shuffled_by_block(const Blocks& blocks, std::size_t rows, Random& random) {
  if (blocks.empty()) return random.permutation(rows);
  const columns::Members members({blocks.of_row, blocks.count});
  std::vector<std::size_t> order;
  order.reserve(rows);
  for (const std::size_t block : random.permutation(blocks.count)) {
    order.insert(order.end(), members[block].begin(), members[block].end());
  }
  return order;
}

std::vector<std::uint32_t> folds_of(const Blocks& blocks, std::size_t rows, std::size_t folds,
                                    Random& random) {
  std::vector<std::uint32_t> of_row(rows);
  if (blocks.empty()) {
    for (std::size_t row = 0; row < rows; ++row) of_row[row] = row % folds;
    random.shuffle(of_row);
    return of_row;
  }
  const columns::Members members({blocks.of_row, blocks.count});
  std::vector<std::size_t> filled(folds);
  for (const std::size_t block : random.permutation(blocks.count)) {
    const auto least = std::ranges::min_element(filled);
    *least += members[block].size();
    for (const columns::Row row : members[block]) of_row[row] = least - filled.begin();
  }
  return of_row;
}

double effective_count(const Blocks& blocks, std::size_t rows) {
  const auto all = static_cast<double>(rows);
  if (blocks.empty()) return all;
  double squares = 0;
  for (const double size : columns::sizes({blocks.of_row, blocks.count})) squares += size * size;
  return all * all / squares;
}

double MeanError::margin() const {
  return degrees > 0 ? special::student_quantile(0.975, std::max(degrees, 1.0)) * error : HUGE_VAL;
}

MeanError mean_error(std::span<const double> values, const Blocks& blocks) {
  const auto rows = static_cast<double>(values.size());
  const double count = effective_count(blocks, values.size());
  if (count <= 1) return {HUGE_VAL, 0};
  if (blocks.empty()) return {std::sqrt(variance(values) / rows), rows - 1};
  const double centre = mean(values);
  std::vector<double> sums(blocks.count);
  for (std::size_t row = 0; row < values.size(); ++row) {
    sums[blocks.of_row[row]] += values[row] - centre;
  }
  double squares = 0;
  for (const double sum : sums) squares += sum * sum;
  return {std::sqrt(squares * count / (count - 1)) / rows, count - 1};
}

}  // namespace leaklab::tally
