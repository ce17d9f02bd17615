#include "information/problem.hpp"

#include <algorithm>
#include <numeric>

namespace leaklab::information {

Folds::Folds(std::size_t rows, Blocks blocks, std::size_t count)
    : blocks_(std::move(blocks)), starts_{0} {
  std::vector<std::size_t> borders;
  for (std::size_t row = 1; row < rows; ++row) {
    if (blocks_.empty() || blocks_.of_row[row] != blocks_.of_row[row - 1]) borders.push_back(row);
  }
  for (std::size_t fold = 1; fold < count && !borders.empty(); ++fold) {
    const auto next = std::ranges::lower_bound(borders, rows * fold / count);
    const std::size_t start = next == borders.end() ? borders.back() : *next;
    if (start > starts_.back()) starts_.push_back(start);
  }
  starts_.push_back(rows);
}

Rows Folds::held_out(std::size_t fold) const {
  Rows listed(starts_[fold + 1] - starts_[fold]);
  std::iota(listed.begin(), listed.end(), starts_[fold]);
  return listed;
}

Rows Folds::others(std::size_t fold) const {
  Rows listed;
  for (std::size_t row = starts_[fold + 1]; row < rows() + starts_[fold]; ++row) {
    listed.push_back(row % rows());
  }
  return listed;
}

Folds::Parts Folds::parts(std::size_t fold, std::size_t share) const {
  Rows listed = others(fold);
  const std::size_t even = listed.size() - std::max<std::size_t>(listed.size() / share, 1);
  std::size_t cut = even;
  while (!blocks_.empty() && cut > 0 &&
         blocks_.of_row[listed[cut]] == blocks_.of_row[listed[cut - 1]]) {
    --cut;
  }
  if (cut == 0) cut = even;  // a single block has to be split
  Rows validation(listed.begin() + static_cast<std::ptrdiff_t>(cut), listed.end());
  listed.resize(cut);
  return {std::move(listed), std::move(validation)};
}

Columns Problem::both() const {
  Columns all = a;
  all.insert(all.end(), b.begin(), b.end());
  return all;
}

std::vector<Variable> variables_of(FrameView side, const Rows& rows, bool ranked) {
  std::vector<Variable> variables;
  Line untied;
  for (const ColumnView column : side) {
    Variable variable(column.name(), at(column.values(), rows), column.categorical(), untied);
    if (variable.levels.size() < 2) continue;
    if (untied.empty() && variable.levels.size() == rows.size()) {
      untied.resize(rows.size());
      for (std::size_t row = 0; row < rows.size(); ++row) {
        untied[variable.levels.of_row[row]] = variable.scores[row];
      }
    }
    if (ranked) variable.values = variable.scores;
    variables.push_back(std::move(variable));
  }
  return variables;
}

Line at(std::span<const double> values, const Rows& rows) {
  Line picked(rows.size());
  std::ranges::transform(rows, picked.begin(), [&](std::size_t row) { return values[row]; });
  return picked;
}

}  // namespace leaklab::information
