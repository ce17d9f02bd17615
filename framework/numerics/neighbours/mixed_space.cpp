#include "neighbours/mixed_space.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "neighbours/line.hpp"
#include "neighbours/rank_scan.hpp"

namespace leaklab::neighbours {
namespace {

using columns::Values;

std::vector<Count> count_in_category(Index& index, Values radii, std::size_t all_rows,
                                     const Workers& workers) {
  const auto is_infinite = [](double radius) { return std::isinf(radius); };
  if (std::ranges::none_of(radii, is_infinite)) return index.count(radii, workers);

  std::vector<double> finite(radii.begin(), radii.end());
  std::ranges::replace_if(finite, is_infinite, no_radius);
  std::vector<Count> counts = index.count(finite, workers);
  const Count everything{static_cast<Row>(radii.size() - 1),
                         static_cast<Row>(all_rows - radii.size())};
  for (std::size_t row = 0; row < radii.size(); ++row) {
    if (std::isinf(radii[row])) counts[row] = everything;
  }
  return counts;
}

}  // namespace

columns::Views Index::views() const {
  columns::Views views;
  for (const Axis* axis : axes_) views.push_back(axis->values());
  return views;
}

const Tree& Index::tree() { return tree_ ? *tree_ : tree_.emplace(views()); }

// Each further axis lengthens the scans as the rows grow, until they are not worth a trial.
bool Index::suits_strips() const {
  constexpr std::array<std::size_t, most_further_axes + 1> most_rows{SIZE_MAX, 300'000, 10'000};
  return axes_.size() >= 2 && axes_.size() - 2 < most_rows.size() &&
         rows_ <= most_rows.at(axes_.size() - 2);
}

const Strips& Index::cut_strips(std::size_t k, const Workers& workers) {
  constexpr std::size_t rows_worth_a_thread = 10'000;
  parallel_for(2, rows_ < rows_worth_a_thread ? 1 : workers.threads,
               [&](std::size_t axis) { axes_[axis]->sorted(); });
  const columns::Views all = views();
  return strips_.emplace(axes_[0]->sorted(), axes_[1]->sorted(),
                         columns::Views(all.begin() + 2, all.end()), k);
}

Nearest Index::nearest(std::size_t k, bool with_rows, const Workers& workers) {
  if (rows_ <= k) return {std::vector(rows_, std::numeric_limits<double>::infinity()), {}};
  if (axes_.empty()) return {std::vector<double>(rows_), {}};
  if (axes_.size() == 1 && !with_rows) return {kth_distances_on_line(axes_[0]->sorted(), k), {}};
  if (suits_strips() && !with_rows) {
    const Strips& strips = cut_strips(k, workers);
    if (auto distances = strips.kth_distances(workers)) return {std::move(*distances), {}};
    strips_.reset();
  }
  return nearest_in_tree(tree(), k, with_rows, workers);
}

std::vector<Count> Index::count(columns::Values radii, const Workers& workers) {
  if (axes_.size() == 1) return count_on_line(*axes_[0], radii, workers);
  if (strips_ && axes_.size() == 2) {
    if (auto counts = strips_->count(radii, workers)) return std::move(*counts);
  }
  if (auto counts = count_by_ranks(axes_, radii, workers)) return std::move(*counts);
  if (!axes_.empty()) return count_in_tree(tree(), radii, workers);

  // With no axis, all points coincide.
  std::vector<Count> counts(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    if (radii[row] < 0) continue;
    (radii[row] > 0 ? counts[row].inside : counts[row].shell) = static_cast<Row>(rows_ - 1);
  }
  return counts;
}

MixedSpace::MixedSpace(std::vector<Axis*> axes, const columns::Views& codes, std::size_t rows)
    : whole_(std::move(axes), rows), rows_(rows) {
  if (!codes.empty()) categories_ = columns::groups_of_codes(codes, rows);
}

template <class Search>
void MixedSpace::for_each_category(Search search) const {
  const columns::Members members(categories_);
  for (std::size_t category = 0; category < categories_.count; ++category) {
    const columns::Table table = columns::gather(numeric(), members[category]);
    std::vector<Axis> owned(table.begin(), table.end());
    std::vector<Axis*> axes;
    axes.reserve(owned.size());
    for (Axis& axis : owned) axes.push_back(&axis);
    Index index(std::move(axes), members[category].size());
    search(index, members[category]);
  }
}

Nearest MixedSpace::nearest(std::size_t k, bool with_rows, const Workers& workers) {
  if (categories_.count <= 1) return whole_.nearest(k, with_rows, workers);
  Nearest all{std::vector<double>(rows_), std::vector<Row>(with_rows ? rows_ * k : 0)};
  for_each_category([&](Index& index, std::span<const Row> rows) {
    const Nearest own = index.nearest(k, with_rows, workers);
    for (std::size_t i = 0; i < rows.size(); ++i) all.kth_distance[rows[i]] = own.kth_distance[i];
    for (std::size_t i = 0; i < own.rows.size(); ++i) {
      all.rows[rows[i / k] * k + i % k] = rows[own.rows[i]];
    }
  });
  return all;
}

std::vector<Count> MixedSpace::count(Values radii, const Workers& workers) {
  if (categories_.count <= 1) return count_in_category(whole_, radii, rows_, workers);
  std::vector<Count> all(rows_);
  for_each_category([&](Index& index, std::span<const Row> rows) {
    const auto own = count_in_category(index, columns::gather(radii, rows), rows_, workers);
    for (std::size_t i = 0; i < rows.size(); ++i) all[rows[i]] = own[i];
  });
  return all;
}

}  // namespace leaklab::neighbours
