#include <numeric>

#include "estimate/estimate.hpp"

namespace leaklab::host {

Shuffler::Shuffler(FrameView given, std::size_t rows) : rows_(rows) {
  std::vector<std::size_t> all(rows);
  std::iota(all.begin(), all.end(), std::size_t{0});
  split(given, all, 0);
}

// Halves the rows at a change of value: categories first, then the numbers in turn.
void Shuffler::split(FrameView given, std::span<std::size_t> rows, std::size_t turn) {
  constexpr std::size_t close_rows = 8;
  std::optional<ColumnView> chosen;
  for (std::size_t i = 0; i < given.columns(); ++i) {
    const ColumnView column = given[(turn + i) % given.columns()];
    const auto differs = [&](std::size_t row) { return column[row] != column[rows.front()]; };
    if ((!chosen || column.categorical()) && std::ranges::any_of(rows, differs)) chosen = column;
  }
  if (!chosen || (!chosen->categorical() && rows.size() <= close_rows)) {
    exact_ = exact_ && !chosen;
    blocks_.emplace_back(rows.begin(), rows.end());
    return;
  }
  const auto value = [column = *chosen](std::size_t row) { return column[row]; };
  std::ranges::stable_sort(rows, {}, value);
  const auto equal = std::ranges::equal_range(rows, value(rows[rows.size() / 2]), {}, value);
  const auto cut = static_cast<std::size_t>(
      (equal.begin() == rows.begin() ? equal.end() : equal.begin()) - rows.begin());
  split(given, rows.first(cut), turn + 1);
  split(given, rows.subspan(cut), turn + 1);
}

std::vector<std::size_t> Shuffler::draw(Random& random) const {
  std::vector<std::size_t> order(rows_);
  for (const auto& block : blocks_) {
    std::vector<std::size_t> shuffled = block;
    random.shuffle(shuffled);
    for (std::size_t i = 0; i < block.size(); ++i) order[block[i]] = shuffled[i];
  }
  return order;
}

}  // namespace leaklab::host
