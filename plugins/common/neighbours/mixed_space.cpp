#include "neighbours/mixed_space.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "neighbours/line.hpp"
#include "neighbours/strips.hpp"

namespace leaklab::neighbours {
namespace {

using columns::Values;
using Axes = std::vector<Axis*>;

columns::Views views_of(const Axes& axes) {
  columns::Views views;
  for (const Axis* axis : axes) views.push_back(axis->values());
  return views;
}

Nearest nearest_by_dimension(const Axes& axes, std::size_t rows, std::size_t k, bool with_rows,
                             const Workers& workers) {
  if (rows <= k) return {std::vector(rows, std::numeric_limits<double>::infinity()), {}};
  if (axes.empty()) return {std::vector<double>(rows), {}};
  if (axes.size() == 1 && !with_rows) return {kth_distances_on_line(axes[0]->sorted(), k), {}};
  if (axes.size() == 2 && !with_rows) {
    if (auto distances = kth_distances_in_strips(*axes[0], *axes[1], k, workers)) {
      return {std::move(*distances), {}};
    }
  }
  return nearest_in_tree(Tree(views_of(axes)), k, with_rows, workers);
}

// Counts at the finite radii.
std::vector<Count> count_by_dimension(const Axes& axes, Values radii, const Workers& workers) {
  std::vector<double> finite;
  if (std::ranges::any_of(radii, [](double radius) { return std::isinf(radius); })) {
    for (const double radius : radii) finite.push_back(std::isinf(radius) ? no_radius : radius);
    radii = finite;
  }
  if (axes.size() == 1) return count_on_line(axes[0]->sorted(), radii, workers);
  if (axes.size() > 1) return count_in_tree(Tree(views_of(axes)), radii, workers);
  const auto others = static_cast<Row>(radii.size() - 1);
  std::vector<Count> counts(radii.size());
  for (std::size_t row = 0; row < radii.size(); ++row) {
    if (radii[row] >= 0) (radii[row] > 0 ? counts[row].inside : counts[row].shell) = others;
  }
  return counts;
}

std::vector<Count> count_in_category(const Axes& axes, Values radii, std::size_t all_rows,
                                     const Workers& workers) {
  std::vector<Count> counts = count_by_dimension(axes, radii, workers);
  const Count everything{static_cast<Row>(radii.size() - 1),
                         static_cast<Row>(all_rows - radii.size())};
  for (std::size_t row = 0; row < radii.size(); ++row) {
    if (std::isinf(radii[row])) counts[row] = everything;
  }
  return counts;
}

}  // namespace

MixedSpace::MixedSpace(std::vector<Axis*> axes, const columns::Views& codes, std::size_t rows)
    : axes_(std::move(axes)), rows_(rows) {
  if (!codes.empty()) categories_ = columns::groups_of_codes(codes, rows);
}

template <class Search>
void MixedSpace::for_each_category(Search search) const {
  const columns::Members members(categories_);
  for (std::size_t category = 0; category < categories_.count; ++category) {
    const columns::Table table = columns::gather(views_of(axes_), members[category]);
    std::vector<Axis> owned(table.begin(), table.end());
    Axes axes;
    for (Axis& axis : owned) axes.push_back(&axis);
    search(axes, members[category]);
  }
}

Nearest MixedSpace::nearest(std::size_t k, bool with_rows, const Workers& workers) const {
  if (categories_.count <= 1) return nearest_by_dimension(axes_, rows_, k, with_rows, workers);
  Nearest all{std::vector<double>(rows_), std::vector<Row>(with_rows ? rows_ * k : 0)};
  for_each_category([&](const Axes& axes, std::span<const Row> rows) {
    const Nearest own = nearest_by_dimension(axes, rows.size(), k, with_rows, workers);
    for (std::size_t i = 0; i < rows.size(); ++i) all.kth_distance[rows[i]] = own.kth_distance[i];
    for (std::size_t i = 0; i < own.rows.size(); ++i) {
      all.rows[rows[i / k] * k + i % k] = rows[own.rows[i]];
    }
  });
  return all;
}

std::vector<Count> MixedSpace::count(Values radii, const Workers& workers) const {
  if (categories_.count <= 1) return count_in_category(axes_, radii, rows_, workers);
  std::vector<Count> all(rows_);
  for_each_category([&](const Axes& axes, std::span<const Row> rows) {
    const auto own = count_in_category(axes, columns::gather(radii, rows), rows_, workers);
    for (std::size_t i = 0; i < rows.size(); ++i) all[rows[i]] = own[i];
  });
  return all;
}

}  // namespace leaklab::neighbours
