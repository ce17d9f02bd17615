#include "dependent/thinning.hpp"

#include <fmt/format.h>

#include <cmath>
#include <leaklab/parallel.hpp>
#include <numeric>

#include "dependent/likeness.hpp"
#include "tally/blocks.hpp"
#include "tally/means.hpp"

namespace leaklab::dependent {
namespace {

// With fewer rows in a set, no method has much to say.
constexpr std::size_t fewest_spaced_rows = 32;
constexpr std::size_t fewest_thinned_groups = 16;

// Groups of up to this many rows count by their size, as rows do. To weigh larger ones in full
// would leave the sets too small.
std::size_t full_size(std::vector<Row> sizes) {
  const std::size_t wanted = std::max(std::min<std::size_t>(sizes.size(), 40), sizes.size() / 4);
  std::ranges::sort(sizes);
  std::size_t full = sizes.front();
  std::size_t smaller = 0;
  for (std::size_t i = 0; i < sizes.size(); smaller += sizes[i++]) {
    if (smaller + (sizes[i] * (sizes.size() - i)) >= wanted * sizes[i]) full = sizes[i];
  }
  return full;
}

columns::Groups groups_of_places(const std::vector<std::int64_t>& places) {
  std::vector<std::int64_t> distinct = places;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  columns::Groups groups{{}, distinct.size()};
  for (const std::int64_t place : places) {
    groups.of_row.push_back(
        static_cast<Row>(std::ranges::lower_bound(distinct, place) - distinct.begin()));
  }
  return groups;
}

}  // namespace

Thinning::Thinning(const Blocks& blocks, FrameView frame, std::size_t most_sets) : blocks_(blocks) {
  if (blocks.reach > 0) {
    thin_series(frame, most_sets);
  } else if (std::ranges::adjacent_find(blocks.places, std::greater_equal{}) !=
             blocks.places.end()) {
    thin_groups(frame, most_sets);
  }
  std::erase_if(sets_, [](const auto& set) { return set.size() < 2; });
  if (!sets_.empty()) return;
  std::vector<Row>& all = sets_.emplace_back(blocks.of_row.size());
  std::iota(all.begin(), all.end(), Row{0});
}

void Thinning::thin_series(FrameView frame, std::size_t most_sets) {
  const auto rows = static_cast<std::int64_t>(blocks_.places.size());
  const std::int64_t stride =
      std::clamp<std::int64_t>(rows / std::int64_t{fewest_spaced_rows}, 1, blocks_.reach + 1);
  const auto count = std::min(stride, static_cast<std::int64_t>(most_sets));
  sets_.resize(count);
  const std::int64_t start = std::ranges::min(blocks_.places);
  for (Row row = 0; row < blocks_.places.size(); ++row) {
    const std::int64_t phase = (blocks_.places[row] - start) % stride;
    if (phase % (stride / count) == 0 && phase / (stride / count) < count) {
      sets_[phase / (stride / count)].push_back(row);
    }
  }
  if (stride > 1) manner_ = fmt::format("rows {} steps apart", stride);
  const Alike alike = Likeness(frame).of(Timeline(blocks_.places).pairs_at(stride));
  // As for the product of two series of the first order.
  const double square = alike.correlation * alike.correlation;
  widening_ = std::sqrt((1 + square) / (1 - square));
  // A row has a partner on either side, and further ones add about as much as one more.
  if (stride <= blocks_.reach && !alike.slight()) {
    crowding_ = 3 * alike.excess * static_cast<double>(stride) / static_cast<double>(rows);
  }
}

void Thinning::thin_groups(FrameView frame, std::size_t most_sets) {
  const columns::Groups groups = groups_of_places(blocks_.places);
  if (groups.count == groups.of_row.size()) return;
  const Alike alike = Likeness(frame).of(pairs_in_groups(groups));
  if (alike.slight()) return;
  if (groups.count < fewest_thinned_groups) {
    crowding_ = alike.excess / tally::effective_count(blocks_, groups.of_row.size());
    return;
  }
  const std::vector<Row> sizes = columns::sizes(groups);
  const std::size_t full = full_size(sizes);
  const columns::Members members(groups);
  sets_.resize(std::min<std::size_t>(std::ranges::max(sizes), most_sets));
  for (std::size_t group = 0; group < groups.count; ++group) {
    // In an order of its own, or a set would hold every first visit.
    std::vector<std::size_t> turns =
        Random(members[group].front()).permutation(std::max<std::size_t>(sizes[group], full));
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      const std::size_t turn = turns[set % turns.size()];
      if (turn < sizes[group]) sets_[set].push_back(members[group][turn]);
    }
  }
  manner_ = "at most one row of each group";
  if (std::ranges::max(sizes) > full) {
    manner_ += fmt::format("; a group of over {} rows weighs no more than one of {}", full, full);
  }
}

double Thinning::mean(std::span<const double> values) const {
  if (values.size() == 1) return values.front();
  double sum = 0;
  double rows = 0;
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    sum += static_cast<double>(sets_[set].size()) * values[set];
    rows += static_cast<double>(sets_[set].size());
  }
  return sum / rows;
}

double Thinning::jackknife(const std::function<double(Rows)>& statistic, std::size_t folds,
                           Random& random, std::size_t threads) const {
  const std::size_t rows = blocks_.of_row.size();
  folds = std::min(folds, blocks_.count);
  if (folds < 2) return unknown;
  const std::vector<Row> fold_of = tally::folds_of(blocks_, rows, folds, random);
  std::vector<double> without(folds);
  parallel_for(folds, threads, [&](std::size_t fold) {
    std::vector<double> values;
    for (std::vector<Row> set : sets_) {
      std::erase_if(set, [&](Row row) { return fold_of[row] == fold; });
      values.push_back(set.size() < 2 ? 0 : statistic(set));
    }
    without[fold] = mean(values);
  });
  const auto count = static_cast<double>(folds);
  const double error = (count - 1) * std::sqrt(tally::variance(without) / count);
  return tally::MeanError{error, std::min(count, tally::effective_count(blocks_, rows)) - 1}
      .margin();
}

void Thinning::qualify(Estimate& estimate, const Context& context) const {
  if (!keeps_all()) {
    context.note(fmt::format("the mean over {} sets of about {} rows, with {}", sets_.size(),
                             sets_.front().size(), manner_));
  }
  if (crowding_ == 0) return;
  context.warn(std::string(blocks_.reach > 0 ? "the series is too short for how slowly it changes"
                                             : "the groups are too few for how much they differ") +
               ", so the estimate may be far too high; its interval allows for that");
  estimate.low = std::max(estimate.low - crowding_, std::min(estimate.low, 0.0));
}

}  // namespace leaklab::dependent
