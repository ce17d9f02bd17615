#include "columns/transform.hpp"

#include <algorithm>
#include <cmath>

#include "columns/groups.hpp"
#include "columns/order.hpp"
#include "special/special.hpp"

namespace leaklab::columns {

bool is_constant(Values values) {
  return std::ranges::all_of(values, [&](double value) { return value == values.front(); });
}

std::vector<double> standardised(Values values) {
  std::vector<double> result(values.size());
  if (is_constant(values)) return result;

  // A power of two changes no digit, and keeps the squares from overflowing or vanishing.
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  const double unit = std::ldexp(1.0, std::min(-std::ilogb(largest), 1000));

  // Sums are taken about one of the values, so that a large offset costs no precision.
  const auto size = static_cast<double>(values.size());
  double sum = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    result[row] = values[row] * unit - values.front() * unit;
    sum += result[row];
  }
  const double mean = sum / size;
  double squares = 0;
  for (const double value : result) squares += (value - mean) * (value - mean);
  const double scale = 1 / std::sqrt(squares / size);
  for (double& value : result) value = (value - mean) * scale;
  return result;
}

std::vector<double> normal_scores(Values values) {
  const Sorted order = sorted(values);
  std::vector<double> scores(values.size());
  for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    const double middle = static_cast<double>(first + last) / 2;
    const double score = special::normal_quantile(middle / static_cast<double>(values.size()));
    for (std::size_t i = first; i < last; ++i) scores[order.rows[i]] = score;
  });
  return scores;
}

Table indicators(Values codes) {
  const Groups groups = groups_of_codes(codes);
  Table table(groups.count, std::vector<double>(codes.size()));
  for (std::size_t row = 0; row < codes.size(); ++row) table[groups.of_row[row]][row] = 1;
  return table;
}

}  // namespace leaklab::columns
