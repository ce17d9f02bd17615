#include "arrangement.hpp"

#include <algorithm>
#include <numeric>

#include "columns/inputs.hpp"
#include "columns/order.hpp"

namespace leaklab::automatic {
namespace {

using Inputs = std::vector<Arrangement::Input>;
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
bool unrounded(const Arrangement::Input& input) {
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

Levels joint_levels_of(const Inputs& side, std::span<const std::uint32_t> rows) {
  Levels joint = side.front().levels;
  for (std::size_t i = 1; i < side.size(); ++i) joint = crossed(joint, side[i].levels);
  std::vector<double> keys;
  for (const std::uint32_t row : rows) keys.push_back(joint.of_row[row]);
  return levels_of(keys);
}

}  // namespace

Arrangement::Arrangement(FrameView a, FrameView b, Context& context)
    : a_(varying_columns(a)), b_(varying_columns(b)) {
  std::vector<Hash> hashes = row_hashes(a_, b_);
  std::vector<Hash> exchanged = row_hashes(b_, a_);
  if (std::reduce(exchanged.begin(), exchanged.end()) < std::reduce(hashes.begin(), hashes.end())) {
    std::swap(a_, b_);
    std::swap(hashes, exchanged);
  }
  std::vector<double> keys;
  keys.reserve(hashes.size());
  for (const Hash hash : hashes) keys.push_back(static_cast<double>(hash >> 11U));
  const columns::Sorted order = columns::sorted(keys);
  std::vector<std::size_t> starts;
  std::vector<std::size_t> counts;
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    starts.push_back(first);
    counts.push_back(last - first);
  });

  columns::Views views;
  for (const Inputs* side : {&a_, &b_}) {
    for (const Input& input : *side) views.push_back(input.column.values());
  }
  if (columns::has_copied_rows(views)) {
    counts = without_copies(
        counts, std::ranges::any_of(a_, unrounded) || std::ranges::any_of(b_, unrounded));
  }
  for (std::size_t group = 0; group < starts.size(); ++group) {
    rows_.insert(rows_.end(), counts[group], order.rows[starts[group]]);
  }
  if (rows_.size() < a.rows()) {
    context.note("auto left out " + std::to_string(a.rows() - rows_.size()) + " duplicate rows");
  }
  context.random().shuffle(rows_);
}

std::pair<Levels, Levels> Arrangement::side_levels() const {
  return {joint_levels_of(a_, rows_), joint_levels_of(b_, rows_)};
}

OwnedProblem Arrangement::sample(std::size_t count) const {
  const auto variables_of = [rows = std::span(rows_).first(count)](const Inputs& side) {
    std::vector<Variable> variables;
    for (const Input& input : side) {
      variables.emplace_back(input.column.name(), columns::gather(input.column.values(), rows),
                             input.column.categorical());
    }
    return variables;
  };
  return {variables_of(a_), variables_of(b_)};
}

}  // namespace leaklab::automatic
