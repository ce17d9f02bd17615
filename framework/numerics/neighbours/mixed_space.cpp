#include "neighbours/mixed_space.hpp"

#include <cmath>
#include <utility>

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
