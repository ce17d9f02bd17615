#include "neighbours/index.hpp"

#include <limits>

#include "neighbours/line.hpp"

namespace leaklab::neighbours {

columns::Views Index::views() const {
  columns::Views views;
  for (const Axis* axis : axes_) views.push_back(axis->values());
  return views;
}

const Tree& Index::tree() { return tree_ ? *tree_ : tree_.emplace(views()); }

Nearest Index::nearest(std::size_t k, bool with_rows, const Workers& workers) {
  if (rows_ <= k) return {std::vector(rows_, std::numeric_limits<double>::infinity()), {}};
  if (axes_.empty()) return {std::vector<double>(rows_), {}};
  if (axes_.size() == 1 && !with_rows) return {kth_distances_on_line(axes_[0]->sorted(), k), {}};
  if (axes_.size() == 2 && !with_rows) {
    constexpr std::size_t rows_worth_a_thread = 10'000;
    parallel_for(2, rows_ < rows_worth_a_thread ? 1 : workers.threads,
                 [&](std::size_t axis) { axes_[axis]->sorted(); });
    const Strips& strips = strips_.emplace(axes_[0]->sorted(), axes_[1]->sorted(), k);
    if (auto distances = strips.kth_distances(workers)) return {std::move(*distances), {}};
    strips_.reset();
  }
  return nearest_in_tree(tree(), k, with_rows, workers);
}

std::vector<Count> Index::count(columns::Values radii, const Workers& workers) {
  if (axes_.size() == 1) return count_on_line(axes_[0]->sorted(), radii, workers);
  if (strips_) {
    if (auto counts = strips_->count(radii, workers)) return std::move(*counts);
  }
  if (!axes_.empty()) return count_in_tree(tree(), radii, workers);

  // With no axis, all points coincide.
  std::vector<Count> counts(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    if (radii[row] < 0) continue;
    (radii[row] > 0 ? counts[row].inside : counts[row].shell) = static_cast<Row>(rows_ - 1);
  }
  return counts;
}

}  // namespace leaklab::neighbours
