#include "arrangement.hpp"

#include <algorithm>
#include <numeric>

#include "columns/inputs.hpp"
#include "columns/order.hpp"

namespace leaklab::information {
namespace {

struct Input {
  ColumnView column;
  Levels levels;
};

using Inputs = std::vector<Input>;
using Hash = std::uint64_t;

// A row that occurs more often than this is taken for an atom of the law, not for a copy.
constexpr std::size_t kMostCopies = 12;

Inputs varying_columns(FrameView frame) {
  Inputs inputs;
  for (const ColumnView column : frame) {
    Levels levels = levels_of(column.values());
    if (levels.size() > 1) inputs.push_back({column, std::move(levels)});
  }
  return inputs;
}

Hash mixed(Hash state, Hash value) {
  state = (state + 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U + value;
  state = (state ^ (state >> 29U)) * 0x94d049bb133111ebU;
  return state ^ (state >> 32U);
}

std::vector<Hash> row_hashes(const Inputs& first, const Inputs& second) {
  std::vector<Hash> hashes(first.front().levels.rows(), first.size());
  for (const Inputs* side : {&first, &second}) {
    for (const auto& input : *side) {
      for (std::size_t row = 0; row < hashes.size(); ++row) {
        hashes[row] = mixed(hashes[row], input.levels.of_row[row]);
      }
    }
  }
  return hashes;
}

// Rounded values lie on a lattice and repeat by chance. Others have some very small gaps.
bool unrounded(const Input& input) {
  if (input.column.categorical()) return false;
  std::vector<double> gaps(input.levels.size());
  for (std::size_t row = 0; row < input.levels.rows(); ++row) {
    gaps[input.levels.of_row[row]] = input.column[row];
  }
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  std::sort(gaps.begin() + 1, gaps.end());
  return 8 * gaps[1] < gaps[gaps.size() / 2];
}

// How many rows to keep of each group of equal ones.
std::vector<std::size_t> without_copies(std::vector<std::size_t> counts, bool has_unrounded) {
  const std::size_t factor =
      std::accumulate(counts.begin(), counts.end(), std::size_t{0},
                      [](std::size_t left, std::size_t right) { return std::gcd(left, right); });
  for (std::size_t& count : counts) {
    if (factor > 1 && factor <= (has_unrounded ? kMostCopies : 3)) {
      count /= factor;
    } else if (has_unrounded && count <= kMostCopies) {
      count = 1;
    }
  }
  return counts;
}

}  // namespace

Arrangement::Arrangement(FrameView first, FrameView second, const Context& context) {
  Inputs of_a = varying_columns(first);
  Inputs of_b = varying_columns(second);
  std::vector<Hash> hashes = row_hashes(of_a, of_b);
  std::vector<Hash> exchanged = row_hashes(of_b, of_a);
  if (std::reduce(exchanged.begin(), exchanged.end()) < std::reduce(hashes.begin(), hashes.end())) {
    std::swap(of_a, of_b);
    std::swap(hashes, exchanged);
  }
  for (const Input& input : of_a) a.borrow(input.column);
  for (const Input& input : of_b) b.borrow(input.column);

  std::vector<double> keys;
  keys.reserve(hashes.size());
  for (const Hash hash : hashes) keys.push_back(static_cast<double>(hash >> 11U));
  const columns::Sorted order = columns::sorted(keys);
  std::vector<std::size_t> starts;
  std::vector<std::size_t> counts;
  columns::for_each_run(order.values, [&](std::size_t start, std::size_t end) {
    starts.push_back(start);
    counts.push_back(end - start);
  });
  columns::Views views;
  for (const ColumnView column : side_by_side(a, b)) views.push_back(column.values());
  if (context.blocks().empty() && columns::has_copied_rows(views)) {
    counts = without_copies(
        counts, std::ranges::any_of(of_a, unrounded) || std::ranges::any_of(of_b, unrounded));
  }
  for (std::size_t group = 0; group < starts.size(); ++group) {
    const auto equal = std::span(order.rows).subspan(starts[group], counts[group]);
    rows.insert(rows.end(), equal.begin(), equal.end());
  }
  if (rows.size() < first.rows()) {
    context.note("auto left out " + std::to_string(first.rows() - rows.size()) + " duplicate rows");
  }
}

}  // namespace leaklab::information
