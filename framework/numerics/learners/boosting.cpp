#include "learners/boosting.hpp"

#include <array>
#include <leaklab/parallel.hpp>
#include <limits>

namespace leaklab::learners {
namespace {

constexpr std::size_t most_bins = 256;
constexpr std::size_t most_leaves = 24;
constexpr double ridge = 1;

using Rows = std::span<std::uint32_t>;

std::vector<std::uint8_t> bins_of_numbers(const Variable& column, std::size_t training) {
  const auto taught = std::span(column.values).first(training);
  std::vector<double> sorted(taught.begin(), taught.end());
  std::ranges::sort(sorted);
  // Each bin takes an equal share of the rows that are left, so a heavy tie costs only one bin.
  std::vector<double> tops;
  for (auto next = sorted.begin(); tops.size() + 1 < most_bins;) {
    const auto share = (sorted.end() - next) / static_cast<std::ptrdiff_t>(most_bins - tops.size());
    next = std::upper_bound(next, sorted.end(), next[std::max<std::ptrdiff_t>(share, 1) - 1]);
    if (next == sorted.end()) break;
    tops.push_back(std::midpoint(next[-1], *next));
  }
  std::vector<std::uint8_t> bins;
  bins.reserve(column.values.size());
  for (const double value : column.values) {
    bins.push_back(static_cast<std::uint8_t>(std::ranges::lower_bound(tops, value) - tops.begin()));
  }
  return bins;
}

std::vector<std::uint8_t> bins_of_categories(const Variable& column, const Split& split) {
  const std::vector<double> shares = prior_of(column, split);
  std::vector<std::size_t> order(column.classes);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t code) { return shares[code]; });
  std::vector<std::uint8_t> of_code(column.classes);
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    of_code[order[rank]] = static_cast<std::uint8_t>(std::min(rank, most_bins - 1));
  }
  std::vector<std::uint8_t> bins(column.values.size());
  for (std::size_t row = 0; row < bins.size(); ++row) bins[row] = of_code[column.code(row)];
  return bins;
}

// The first two derivatives of the loss by a score, summed over `rows` rows.
struct Slope {
  double gradient = 0;
  double curvature = 0;
  double rows = 0;
};

void add(Slope& sum, const Slope& more, double sign = 1) {
  sum.gradient += sign * more.gradient;
  sum.curvature += sign * more.curvature;
  sum.rows += sign * more.rows;
}

double worth(const Slope& sum) { return sum.gradient * sum.gradient / (sum.curvature + ridge); }

struct Leaf {
  Rows training;
  Rows held_out;
  std::vector<Slope> histogram{};
  Slope sum{};
  double gain = 0;  // of the best split, which sends the bins in `goes_left` of `column` left
  std::size_t column = 0;
  std::array<bool, most_bins> goes_left{};
  std::uint32_t node = 0;
};

void fill_histogram(Leaf& leaf, const Bins& bins, std::span<const Slope> slopes) {
  leaf.histogram.assign(bins.starts.back(), {});
  const std::size_t columns = bins.categorical.size();
  for (const std::uint32_t row : leaf.training) {
    const Slope slope = slopes[row];
    const std::uint8_t* codes = bins.row(row);
    for (std::size_t i = 0; i < columns; ++i) add(leaf.histogram[bins.starts[i] + codes[i]], slope);
    add(leaf.sum, slope);
  }
}

void find_split(Leaf& leaf, const Bins& bins) {
  const double fewest = std::clamp(static_cast<double>(bins.split.training) / 50, 2.0, 20.0);
  leaf.gain = 0;
  std::vector<std::size_t> order;
  for (std::size_t column = 0; column < bins.categorical.size(); ++column) {
    const Slope* sums = &leaf.histogram[bins.starts[column]];
    order.clear();
    for (std::size_t bin = 0; bin < bins.starts[column + 1] - bins.starts[column]; ++bin) {
      // A rare category's place in the order would be noise, so it stays on the right.
      if (!bins.categorical[column] || sums[bin].rows >= fewest / 2) order.push_back(bin);
    }
    if (bins.categorical[column]) {
      std::ranges::stable_sort(order, {}, [&](std::size_t bin) {
        return sums[bin].gradient / (sums[bin].curvature + 10 * ridge);
      });
    }
    Slope left;
    std::size_t taken = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (sums[order[i]].rows == 0) continue;
      add(left, sums[order[i]]);
      Slope right = leaf.sum;
      add(right, left, -1);
      if (left.rows < fewest || right.rows < fewest) continue;
      const double gain = worth(left) + worth(right) - worth(leaf.sum);
      if (gain <= leaf.gain) continue;
      leaf.gain = gain;
      taken = i + 1;
    }
    if (taken == 0) continue;
    leaf.column = column;
    leaf.goes_left.fill(false);
    for (std::size_t i = 0; i < taken; ++i) leaf.goes_left[order[i]] = true;
  }
}

// Moves the rows that go left to the front, without a branch that could be mispredicted.
std::size_t move_left(Rows rows, const Leaf& leaf, const Bins& bins) {
  std::size_t count = 0;
  for (std::uint32_t& row : rows) {
    const bool left = leaf.goes_left[bins.row(row)[leaf.column]];
    std::swap(row, rows[count]);
    count += left ? 1 : 0;
  }
  return count;
}

// Leaves the larger part in `leaf`, whose histogram follows by subtraction, and gives the smaller.
Leaf split_off(Leaf& leaf, const Bins& bins, std::span<const Slope> slopes,
               std::vector<Node>& tree) {
  Node node{static_cast<std::uint32_t>(tree.size()), static_cast<std::uint32_t>(leaf.column)};
  for (std::size_t bin = 0; bin < most_bins; ++bin) {
    node.goes_left[bin / 64] |= std::uint64_t{leaf.goes_left[bin]} << (bin % 64);
  }
  tree[leaf.node] = node;
  tree.resize(tree.size() + 2);
  const std::size_t training = move_left(leaf.training, leaf, bins);
  const std::size_t held_out = move_left(leaf.held_out, leaf, bins);
  Leaf part{leaf.training.first(training), leaf.held_out.first(held_out)};
  leaf.training = leaf.training.subspan(training);
  leaf.held_out = leaf.held_out.subspan(held_out);
  part.node = node.left;
  leaf.node = node.left + 1;
  if (part.training.size() > leaf.training.size()) {
    std::swap(part.node, leaf.node);
    std::swap(part.training, leaf.training);
    std::swap(part.held_out, leaf.held_out);
  }
  fill_histogram(part, bins, slopes);
  for (std::size_t i = 0; i < part.histogram.size(); ++i) {
    add(leaf.histogram[i], part.histogram[i], -1);
  }
  add(leaf.sum, part.sum, -1);
  find_split(leaf, bins);
  find_split(part, bins);
  return part;
}

// Fits a tree to the training rows' slopes, and gives its Newton step for every row.
std::vector<double> tree_steps(const Bins& bins, std::span<const Slope> slopes,
                               std::vector<Node>& tree) {
  constexpr double least_gain = 1e-3;
  std::vector<std::uint32_t> rows(bins.split.rows());
  std::iota(rows.begin(), rows.end(), 0U);
  std::vector<Leaf> leaves{
      {Rows(rows).first(bins.split.training), Rows(rows).subspan(bins.split.training)}};
  fill_histogram(leaves.front(), bins, slopes);
  find_split(leaves.front(), bins);
  tree.assign(1, {});
  while (leaves.size() < most_leaves) {
    Leaf& best = *std::ranges::max_element(leaves, {}, &Leaf::gain);
    if (best.gain < least_gain) break;
    leaves.push_back(split_off(best, bins, slopes, tree));
  }
  std::vector<double> steps(rows.size());
  for (const Leaf& leaf : leaves) {
    const double step = -leaf.sum.gradient / (leaf.sum.curvature + ridge);
    tree[leaf.node].step = static_cast<float>(step);
    for (const Rows part : {leaf.training, leaf.held_out}) {
      for (const std::uint32_t row : part) steps[row] = step;
    }
  }
  return steps;
}

// Writes the training rows' slopes, score by score, and gives the guesses on the other rows.
Guesses evaluate(std::span<const double> scores, const Variable& label, const Split& split,
                 std::vector<std::vector<Slope>>& slopes) {
  const std::size_t width = slopes.size();
  std::vector<double> expected(width);
  Guesses guesses;
  for (std::size_t row = 0; row < split.rows(); ++row) {
    const Guess guess = guess_from(scores.subspan(row * width, width), label, row, expected);
    if (row >= split.training) {
      guesses.push_back(guess);
      continue;
    }
    for (std::size_t i = 0; i < width; ++i) {
      const double curvature = label.categorical() ? expected[i] * (1 - expected[i]) : 1;
      slopes[i][row] = {expected[i] - observed(label, row, i), curvature, 1};
    }
  }
  return guesses;
}

}  // namespace

Bins::Bins(const Inputs& inputs)
    : split(inputs.split), starts{0}, codes(split.rows() * inputs.columns.size()) {
  for (const Variable& column : inputs.columns) {
    const auto bins = column.categorical() ? bins_of_categories(column, split)
                                           : bins_of_numbers(column, split.training);
    for (std::size_t row = 0; row < bins.size(); ++row) {
      codes[row * inputs.columns.size() + categorical.size()] = bins[row];
    }
    categorical.push_back(column.categorical());
    starts.push_back(starts.back() + std::ranges::max(bins) + 1);
  }
}

std::vector<double> Forest::scores(const std::uint8_t* row) const {
  std::vector<double> sums = prior;
  std::size_t score = 0;
  for (const std::vector<Node>& tree : trees) {
    const Node* node = tree.data();
    while (node->left != 0) {
      const std::uint8_t bin = row[node->column];
      node = &tree[node->left + 1 - ((node->goes_left[bin / 64] >> (bin % 64)) & 1U)];
    }
    sums[score] += node->step;
    if (++score == sums.size()) score = 0;
  }
  return sums;
}

Guesses boosted_guesses(const Bins& bins, const Variable& label, const Context& context,
                        Forest* forest) {
  constexpr int most_rounds = 400;
  constexpr double least_gain = 1e-4;
  constexpr double longest_step = 5;  // in log odds, where a rare class has almost no curvature
  const Split& split = bins.split;
  const std::size_t width = score_count(label);
  // A round grows a tree for each class, so many classes take fewer and longer steps.
  const double rate = width == 1 ? 0.1 : 0.25;
  const int patience = width == 1 ? 10 : 3;
  const double limit = label.categorical() ? longest_step : std::numeric_limits<double>::max();

  const std::vector<double> prior = prior_scores(label, split);
  std::vector<double> scores;
  for (std::size_t row = 0; row < split.rows(); ++row) {
    scores.insert(scores.end(), prior.begin(), prior.end());
  }
  std::vector slopes(width, std::vector<Slope>(split.training));
  Guesses best = evaluate(scores, label, split, slopes);
  std::vector<std::vector<Node>> trees;
  std::size_t best_trees = 0;
  for (int round = 0, idle = 0; round < most_rounds && idle < patience; ++round) {
    context.stop_if_cancelled();
    trees.resize(trees.size() + width);
    parallel_for(width, context.threads(), [&](std::size_t score) {
      std::vector<Node>& tree = trees[trees.size() - width + score];
      const std::vector<double> steps = tree_steps(bins, slopes[score], tree);
      for (Node& node : tree) {
        node.step = static_cast<float>(rate * std::clamp<double>(node.step, -limit, limit));
      }
      for (std::size_t row = 0; row < steps.size(); ++row) {
        scores[row * width + score] += rate * std::clamp(steps[row], -limit, limit);
      }
    });
    Guesses guesses = evaluate(scores, label, split, slopes);
    const double gain = validation_loss(best, split) - validation_loss(guesses, split);
    idle = gain > least_gain ? 0 : idle + 1;
    if (!(gain > 0)) continue;
    best = std::move(guesses);
    best_trees = trees.size();
  }
  trees.resize(best_trees);
  if (forest != nullptr) *forest = {prior, std::move(trees)};
  return best;
}

}  // namespace leaklab::learners
