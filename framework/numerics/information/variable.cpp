#include "information/variable.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "columns/order.hpp"
#include "information/numerics.hpp"

namespace leaklab::information {
namespace {

// For each level, its rows, or the blocks that those lie in.
std::vector<std::size_t> witnesses(const Levels& levels, const Blocks& blocks) {
  if (blocks.empty()) return levels.counts;
  const Levels pairs = crossed(levels, {blocks.of_row, std::vector<std::size_t>(blocks.count)});
  std::vector<bool> met(pairs.size());
  std::vector<std::size_t> seen(levels.size());
  for (std::size_t row = 0; row < levels.rows(); ++row) {
    if (!met[pairs.of_row[row]]) ++seen[levels.of_row[row]];
    met[pairs.of_row[row]] = true;
  }
  return seen;
}

}  // namespace

Levels levels_of(std::span<const double> values) {
  const columns::Sorted sorted = columns::sorted(values);
  Levels levels{std::vector<std::uint32_t>(values.size()), {}};
  columns::for_each_run(sorted.values, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      levels.of_row[sorted.rows[i]] = static_cast<std::uint32_t>(levels.size());
    }
    levels.counts.push_back(last - first);
  });
  return levels;
}

Levels crossed(const Levels& first, const Levels& second) {
  if (first.size() == first.rows()) return first;
  std::vector<double> keys(first.rows());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row] = real(first.of_row[row] * second.size() + second.of_row[row]);
  }
  return levels_of(keys);
}

std::vector<double> mid_ranks(const Levels& levels) {
  std::vector<double> ranks;
  double below = 0;
  for (const std::size_t count : levels.counts) {
    ranks.push_back((below + 0.5 * real(count)) / real(levels.rows()));
    below += real(count);
  }
  return ranks;
}

Levels binned(const Levels& levels, std::size_t count) {
  if (levels.size() <= count) return levels;
  Levels bins;
  std::vector<std::uint32_t> bin_of_level;
  std::size_t open_slot = count;
  for (const double rank : mid_ranks(levels)) {
    const auto slot = static_cast<std::size_t>(rank * real(count));
    if (std::exchange(open_slot, slot) != slot) bins.counts.push_back(0);
    bins.counts.back() += levels.counts[bin_of_level.size()];
    bin_of_level.push_back(static_cast<std::uint32_t>(bins.size() - 1));
  }
  for (const std::uint32_t level : levels.of_row) bins.of_row.push_back(bin_of_level[level]);
  return bins;
}

std::vector<double> normal_scores(const Levels& levels) {
  std::vector<double> quantiles = mid_ranks(levels);
  for (double& rank : quantiles) rank = normal_quantile(rank);
  return standardised(columns::gather<double>(quantiles, levels.of_row));
}

double entropy(const Levels& levels) {
  const double rows = real(levels.rows());
  double nats = real(levels.size() - 1) / (2 * rows);
  for (const std::size_t count : levels.counts) {
    nats += real(count) / rows * std::log(rows / real(count));
  }
  return nats;
}

double singleton_share(const Levels& levels, const Blocks& blocks) {
  const std::vector<std::size_t> seen = witnesses(levels, blocks);
  double rows = 0;
  for (std::size_t level = 0; level < seen.size(); ++level) {
    rows += seen[level] == 1 ? real(levels.counts[level]) : 0;
  }
  return rows / real(levels.rows());
}

bool is_well_filled(const Levels& a, const Levels& b, const Blocks& blocks) {
  const std::vector<std::size_t> seen = witnesses(crossed(a, b), blocks);
  const auto thin = std::ranges::count_if(seen, [](std::size_t count) { return count <= 2; });
  return static_cast<double>(thin) <=
         std::max(2.0, 0.004 * real(std::reduce(seen.begin(), seen.end())));
}

bool is_label(const Levels& levels, const Blocks& blocks) {
  return levels.size() <= kMostClasses && 4 * levels.size() <= levels.rows() &&
         singleton_share(levels, blocks) < 0.5;
}

double ceiling_of(const Levels& side, const Blocks& blocks) {
  return singleton_share(side, blocks) < 0.01 ? entropy(side) : HUGE_VAL;
}

Variable::Variable(std::string column_name, std::span<const double> column, bool unordered,
                   std::span<const double> untied)
    : name(std::move(column_name)),
      levels(levels_of(column)),
      categorical(unordered || levels.size() <= 2),
      largest_tie(*std::max_element(levels.counts.begin(), levels.counts.end())),
      values(standardised(column)),
      scores(levels.size() == untied.size() ? columns::gather(untied, levels.of_row)
                                            : normal_scores(levels)) {}

double Variable::normality() const { return linear::dot(values, scores) / real(rows()); }

Columns columns_of(const std::vector<Variable>& variables) {
  Columns columns;
  for (const Variable& variable : variables) columns.push_back(&variable);
  return columns;
}

bool is_one_number(const Columns& side) { return side.size() == 1 && !side[0]->categorical; }

Levels joint_levels(const Columns& columns) {
  Levels joint = columns.front()->levels;
  for (std::size_t i = 1; i < columns.size() && joint.size() < joint.rows(); ++i) {
    joint = crossed(joint, columns[i]->levels);
  }
  return joint;
}

Frame frame_of(const Columns& columns) {
  Frame frame;
  for (const Variable* column : columns) {
    if (!column->categorical) {
      // Outliers can squash the other values into one.
      frame.add(column->name, column->normality() > 0.2 ? column->values : column->scores);
      continue;
    }
    const Levels& levels = column->levels;
    std::vector<std::string> labels(levels.size());
    for (std::size_t level = 0; level < labels.size(); ++level) {
      labels[level] = std::to_string(level);
    }
    frame.add(column->name, {levels.of_row.begin(), levels.of_row.end()}, ColumnType::categorical,
              std::move(labels));
  }
  return frame;
}

}  // namespace leaklab::information
