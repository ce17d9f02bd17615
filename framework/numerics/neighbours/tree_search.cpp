// Exact neighbour search in any dimension. The 64 points of a leaf walk the tree together, one to a
// vector lane. In few dimensions the boxes prune nearly all of it; in many they prune nothing, and
// the same walk is a cache-blocked comparison of all pairs.
#include <array>
#include <bit>

#include "neighbours/tree.hpp"

namespace leaklab::neighbours {
namespace {

constexpr std::size_t leaves_per_chunk = 4;

Mask bit(std::size_t place) { return Mask{1} << place; }

template <class Visit>
void for_each_bit(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<std::size_t>(std::countr_zero(mask)));
}

// The points of one leaf as queries, each with the limits between which single precision cannot
// tell a distance from the query's radius.
class Queries {
 public:
  Queries(const Tree& tree, std::size_t leaf) : tree_(tree), first_(leaf * block_size) {}

  [[nodiscard]] Mask all() const { return tree_.occupied(first_); }
  [[nodiscard]] std::size_t position(std::size_t query) const { return first_ + query; }

  void set_radius(std::size_t query, double radius) {
    const double slack = tree_.slack(position(query), radius);
    lower_[query] = static_cast<float>(radius - slack);
    upper_[query] = static_cast<float>(radius + slack);
  }

  [[nodiscard]] BoxTest test_box(std::size_t index) const {
    return kernels_.test_box(tree_.block(first_), tree_.dimensions(), tree_.rough_box(index),
                             lower_.data(), upper_.data());
  }

  PointTest test_leaf(std::size_t query, const Tree::Node& leaf) {
    const PointTest test = kernels_.test_point(tree_.block(leaf.first), tree_.dimensions(),
                                               tree_.block(first_) + query, lower_[query],
                                               upper_[query], distances_.data());
    const Mask occupied = tree_.occupied(leaf.first);
    return {test.below & occupied, test.within & occupied};
  }

  // Whether a point of the leaf last tested is within the query's present radius.
  [[nodiscard]] bool may_reach(std::size_t query, std::size_t place) const {
    return distances_[place] <= upper_[query];
  }

 private:
  const Tree& tree_;
  std::size_t first_;
  BlockKernels kernels_ = block_kernels();
  std::array<float, block_size> lower_{};
  std::array<float, block_size> upper_{};
  std::array<float, block_size> distances_{};
};

class NearestWalk {
 public:
  NearestWalk(const Tree& tree, std::size_t leaf, std::size_t k)
      : tree_(tree), queries_(tree, leaf), k_(k), open_(queries_.all()), best_(block_size * k) {
    for_each_bit(open_, [&](std::size_t query) { queries_.set_radius(query, far_away); });
    visit(0, open_);
  }

  void write(Nearest& nearest) const {
    for_each_bit(queries_.all(), [&](std::size_t query) {
      const std::size_t row = tree_.row(queries_.position(query));
      nearest.kth_distance[row] = best_[query * k_ + k_ - 1].distance;
      if (nearest.rows.empty()) return;
      for (std::size_t i = 0; i < k_; ++i) nearest.rows[row * k_ + i] = best_[query * k_ + i].row;
    });
  }

 private:
  static constexpr double far_away = 1e35;

  struct Neighbour {
    double distance = far_away;
    Row row = 0;
  };

  void visit(std::size_t index, Mask active) {
    active &= open_;
    if (active == 0) return;
    active &= queries_.test_box(index).reached;
    const Tree::Node& node = tree_.node(index);
    if (node.second_child == 0) {
      for_each_bit(active, [&](std::size_t query) { scan(query, node); });
      return;
    }
    // The nearer child goes first, since what it finds prunes the other.
    const std::size_t home = queries_.position(0);
    const bool second_is_nearer = node.first <= home && home < node.last
                                      ? home >= tree_.node(node.second_child).first
                                      : tree_.point(home)[node.axis] >= node.split;
    visit(second_is_nearer ? node.second_child : index + 1, active);
    visit(second_is_nearer ? index + 1 : node.second_child, active);
  }

  void scan(std::size_t query, const Tree::Node& leaf) {
    const std::size_t position = queries_.position(query);
    for_each_bit(queries_.test_leaf(query, leaf).within, [&](std::size_t place) {
      const std::size_t other = leaf.first + place;
      if (queries_.may_reach(query, place) && other != position) {
        offer(query, {tree_.distance(position, other), tree_.row(other)});
      }
    });
  }

  void offer(std::size_t query, Neighbour neighbour) {
    const auto best = std::span(best_).subspan(query * k_, k_);
    if (neighbour.distance >= best.back().distance) return;
    std::size_t slot = k_ - 1;
    for (; slot > 0 && best[slot - 1].distance > neighbour.distance; --slot) {
      best[slot] = best[slot - 1];
    }
    best[slot] = neighbour;
    queries_.set_radius(query, best.back().distance);
    // Nothing beats k copies of the point, however many more there are.
    if (best.back().distance == 0) open_ &= ~bit(query);
  }

  const Tree& tree_;
  Queries queries_;
  std::size_t k_;
  Mask open_;
  std::vector<Neighbour> best_;
};

class CountWalk {
 public:
  CountWalk(const Tree& tree, std::size_t leaf, columns::Values radii)
      : tree_(tree), queries_(tree, leaf) {
    for_each_bit(queries_.all(), [&](std::size_t query) {
      radii_[query] = radii[tree.row(queries_.position(query))];
      if (radii_[query] < 0) return;
      queries_.set_radius(query, radii_[query]);
      asked_ |= bit(query);
    });
    visit(0, asked_);
  }

  void write(std::vector<Count>& counts) const {
    for_each_bit(asked_, [&](std::size_t query) {
      counts[tree_.row(queries_.position(query))] = without_self(counts_[query], radii_[query]);
    });
  }

 private:
  void visit(std::size_t index, Mask active) {
    if (active == 0) return;
    const Tree::Node& node = tree_.node(index);
    const auto size = static_cast<Row>(node.last - node.first);
    const BoxTest test = queries_.test_box(index);
    for_each_bit(active & test.below, [&](std::size_t query) { counts_[query].inside += size; });
    active &= test.reached & ~test.below;

    // Taking a whole node into a shell keeps heavy ties from costing all pairs.
    for_each_bit(active & test.between, [&](std::size_t query) {
      const Tree::Extent extent = tree_.extent(queries_.position(query), index);
      const double radius = radii_[query];
      if (extent.nearest >= inner_edge(radius) && extent.farthest <= outer_edge(radius)) {
        counts_[query].shell += size;
        active &= ~bit(query);
      }
    });

    if (node.second_child == 0) {
      for_each_bit(active, [&](std::size_t query) { scan(query, node); });
    } else {
      visit(index + 1, active);
      visit(node.second_child, active);
    }
  }

  void scan(std::size_t query, const Tree::Node& leaf) {
    const PointTest test = queries_.test_leaf(query, leaf);
    Count& count = counts_[query];
    count.inside += static_cast<Row>(std::popcount(test.below));
    for_each_bit(test.within & ~test.below, [&](std::size_t place) {
      const double distance = tree_.distance(queries_.position(query), leaf.first + place);
      if (distance < inner_edge(radii_[query])) {
        ++count.inside;
      } else if (distance <= outer_edge(radii_[query])) {
        ++count.shell;
      }
    });
  }

  const Tree& tree_;
  Queries queries_;
  Mask asked_ = 0;
  std::array<double, block_size> radii_{};
  std::array<Count, block_size> counts_{};
};

}  // namespace

Nearest nearest_in_tree(const Tree& tree, std::size_t k, bool with_rows, const Workers& workers) {
  Nearest nearest{std::vector<double>(tree.size()),
                  std::vector<Row>(with_rows ? tree.size() * k : 0)};
  workers.for_chunks(tree.leaves(), leaves_per_chunk, [&](std::size_t first, std::size_t last) {
    for (std::size_t leaf = first; leaf < last; ++leaf) NearestWalk(tree, leaf, k).write(nearest);
  });
  return nearest;
}

std::vector<Count> count_in_tree(const Tree& tree, columns::Values radii, const Workers& workers) {
  std::vector<Count> counts(tree.size());
  workers.for_chunks(tree.leaves(), leaves_per_chunk, [&](std::size_t first, std::size_t last) {
    for (std::size_t leaf = first; leaf < last; ++leaf) CountWalk(tree, leaf, radii).write(counts);
  });
  return counts;
}

}  // namespace leaklab::neighbours
