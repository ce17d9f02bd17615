#include "fidelity/margins.hpp"

#include <cmath>
#include <leaklab/evidence.hpp>
#include <numeric>
#include <unordered_map>

#include "columns/gaps.hpp"
#include "columns/order.hpp"
#include "columns/transform.hpp"
#include "linear/matrix.hpp"
#include "tally/means.hpp"

namespace leaklab::fidelity {
namespace {

template <class Counts, class Size>
double pair_distance(Counts counts, const Matched& one, const Matched& other, const Part& first,
                     const Part& second, const Size& size_of) {
  // Whole numbers, so that equal tables differ by exactly nothing.
  const auto add = [&](const Part& part, double weight) {
    const auto& left = one.bins.at(part.side);
    const auto& right = other.bins.at(part.side);
    for (const std::size_t row : part.rows) {
      counts[(left[row] * other.bin_count) + right[row]] += weight;
    }
  };
  const auto first_rows = static_cast<double>(first.rows.size());
  const auto second_rows = static_cast<double>(second.rows.size());
  add(first, second_rows);
  add(second, -first_rows);
  double sum = 0;
  for (const auto& entry : counts) sum += size_of(entry);
  return sum / 2 / first_rows / second_rows;
}

double known_variance(const Matched& column, const Part& part) {
  std::vector<double> known;
  for (const std::size_t row : part.rows) {
    if (!column.gap(part.side, row)) known.push_back(column.values.at(part.side)[row]);
  }
  return known.empty() ? 0 : tally::variance(known);
}

std::vector<double> standard_ranks(columns::Values values) {
  const columns::Sorted order = columns::sorted(values);
  std::vector<double> ranks(values.size());
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      ranks[order.rows[i]] = static_cast<double>(first + last);
    }
  });
  return columns::standardised(ranks);
}

double rank_correlation(const Matched& column) {
  std::array<std::vector<double>, 2> known;
  for (std::size_t row = 0; row < column.bins[real].size(); ++row) {
    if (column.gap(real, row) || column.gap(released, row)) continue;
    for (const Which side : {real, released}) known.at(side).push_back(column.values.at(side)[row]);
  }
  if (known[real].size() < 2) return 0;
  const std::vector<double> before = standard_ranks(known[real]);
  const std::vector<double> after = standard_ranks(known[released]);
  const double scale = std::sqrt(linear::dot(before, before) * linear::dot(after, after));
  return scale > 0 ? linear::dot(before, after) / scale : 0;
}

}  // namespace

double one_way(const Matched& column, const Part& first, const Part& second) {
  const std::vector<double> left = bin_shares(column, first);
  const std::vector<double> right = bin_shares(column, second);
  double sum = 0;
  for (std::size_t bin = 0; bin < left.size(); ++bin) sum += std::abs(left[bin] - right[bin]);
  return sum / 2;
}

double two_way(const Matched& one, const Matched& other, const Part& first, const Part& second) {
  const std::size_t cells = one.bin_count * other.bin_count;
  if (cells <= 8 * (first.rows.size() + second.rows.size())) {
    return pair_distance(std::vector<double>(cells), one, other, first, second,
                         [](double count) { return std::abs(count); });
  }
  return pair_distance(std::unordered_map<std::size_t, double>(), one, other, first, second,
                       [](const auto& entry) { return std::abs(entry.second); });
}

bool has_collapsed(const Matched& column, const Part& before, const Part& after) {
  // With this variety some 20 rows are expected outside the commonest bin, and chance rarely
  // halves so many.
  constexpr double least_variety_in_rows = 40;
  if (column.lost) return false;
  const auto variety = [&](const Part& part) {
    const std::vector<double> shares = bin_shares(column, part);
    return 1 - linear::dot(shares, shares);
  };
  const double had = variety(before);
  const double has = variety(after);
  const auto rows = static_cast<double>(std::min(before.rows.size(), after.rows.size()));
  const double needed = has == 0 ? least_variety_in_rows / 4 : least_variety_in_rows;
  if (had * rows < needed || has >= had / 2) return false;
  return !column.numeric || known_variance(column, after) <= known_variance(column, before);
}

double resemblance(const Matched& column) {
  const std::vector<std::size_t> rows = columns::every_place(column.bins[real].size());
  const std::vector<double> before = bin_shares(column, {real, rows});
  if (std::ranges::max(before) == 1) return unknown;
  if (column.lost) return 0;
  if (column.numeric) return rank_correlation(column);
  const double chance = linear::dot(before, bin_shares(column, {released, rows}));
  const auto same = std::ranges::count_if(
      rows, [&](std::size_t row) { return column.bins[real][row] == column.bins[released][row]; });
  return (static_cast<double>(same) / static_cast<double>(rows.size()) - chance) / (1 - chance);
}

}  // namespace leaklab::fidelity
