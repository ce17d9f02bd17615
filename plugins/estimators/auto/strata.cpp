// Splits a problem by its discrete part: the categories, and which numbers sit on a heavy tie such
// as zero. With Z that part of A and W that of B, the chain rule gives
//
//   I(A;B) ≥ I(Z;W) + Σ p(z, w) I(A;B | z, w),
//
// and within a stratum the columns are often continuous again.
#include <algorithm>

#include "columns/column.hpp"
#include "recasting.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kLeastStratum = 100;
constexpr std::size_t kMostStrata = 25;

Levels discrete_part(const Columns& side) {
  const std::size_t rows = side.front()->rows();
  Levels part{std::vector<std::uint32_t>(rows), {rows}};
  for (const Variable* column : side) {
    const Levels& levels = column->levels;
    if (column->categorical) {
      part = crossed(part, levels);
    } else if (column->largest_tie > rows / 20 && levels.size() > rows / 20) {
      const auto tied = [&](std::size_t i) { return levels.counts[i] == column->largest_tie; };
      part = crossed(part, levels_of(levels.by_row(tied)));
    }
  }
  return part;
}

}  // namespace

std::optional<Strata> strata_of(const Problem& problem) {
  Strata strata{discrete_part(problem.a), discrete_part(problem.b), {}};
  const Levels joint = crossed(strata.a_part, strata.b_part);
  if (joint.size() == 1) return std::nullopt;
  for (std::size_t stratum = 0; stratum < joint.size(); ++stratum) {
    if (joint.counts[stratum] < std::max(kLeastStratum, joint.rows() / kMostStrata)) continue;
    std::vector<columns::Row> rows;
    for (columns::Row row = 0; row < joint.rows(); ++row) {
      if (joint.of_row[row] == stratum) rows.push_back(row);
    }
    const auto restricted = [&](const Columns& side) {
      std::vector<Variable> variables;
      for (const Variable* column : side) {
        variables.emplace_back(column->name, columns::gather<double>(column->values, rows),
                               column->categorical);
      }
      return variables;
    };
    OwnedProblem part(restricted(problem.a), restricted(problem.b));
    if (part.solvable()) strata.large.push_back(std::move(part));
  }
  return strata;
}

}  // namespace leaklab::automatic
