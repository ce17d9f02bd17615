#include "dependent/layout.hpp"

#include <leaklab/error.hpp>

#include "columns/gaps.hpp"
#include "dependent/likeness.hpp"
#include "tally/blocks.hpp"
#include "tally/counts.hpp"

namespace leaklab::dependent {
namespace {

// So many series give a fair error by themselves, whatever each has of its own.
constexpr double ample_groups = 10;

// A stretch is three times as long as it takes the correlation to fall to this, so that the terms
// of two stretches share about a tenth of their variance. Part `dependent_rows` measures the
// outcome.
constexpr double faded_correlation = 0.2;
constexpr std::int64_t memories_in_a_stretch = 3;
constexpr std::int64_t fewest_stretches = 5;
constexpr std::int64_t most_stretches = 40;

struct Persistence {
  std::optional<std::int64_t> reach;  // none if rows stay alike throughout
  std::int64_t memory = 1;
};

// By the first lag at which likeness is gone: a cycle that brings it back is part of the law.
Persistence persistence_of(const Layout& layout, FrameView frame, std::int64_t length) {
  const Likeness likeness(frame, layout.groups_given ? &layout.groups : nullptr);
  const Timeline timeline(layout.times);
  Persistence found;
  for (std::int64_t lag = 1; lag <= std::max<std::int64_t>(length / 2, 1); lag += 1 + (lag / 8)) {
    const Alike alike = likeness.of(timeline.pairs_at(lag));
    if (!found.reach && alike.slight()) found.reach = lag - 1;
    found.memory = lag;
    if (found.reach && alike.correlation <= faded_correlation) break;
  }
  return found;
}

// Equal parts of each series.
columns::Groups stretches_of(const Layout& layout, std::int64_t length) {
  const columns::Members members(layout.groups);
  columns::Groups stretches{std::vector<Row>(layout.times.size()), 0};
  for (std::size_t group = 0; group < layout.groups.count; ++group) {
    std::vector<Row> rows(members[group].begin(), members[group].end());
    std::ranges::sort(rows, {}, [&](Row row) { return layout.times[row]; });
    const std::size_t parts = std::max<std::size_t>(rows.size() / length, 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      stretches.of_row[rows[i]] = static_cast<Row>(stretches.count + (i * parts / rows.size()));
    }
    stretches.count += parts;
  }
  return stretches;
}

}  // namespace

Layout Layout::of_rows(std::span<const std::size_t> rows) const {
  if (independent()) return {};
  std::vector<double> codes;
  Layout taken{.groups_given = groups_given};
  for (const std::size_t row : rows) {
    codes.push_back(groups.of_row[row]);
    if (serial()) taken.times.push_back(times[row]);
  }
  if (!rows.empty()) taken.groups = columns::groups_of_codes(codes);
  return taken;
}

Layout layout_of(FrameView groups, bool serial, std::size_t rows) {
  if (rows == 0 || (groups.columns() == 0 && !serial)) return {};
  if (groups.columns() > 1) {
    throw BadInput("‹group› must name one column, not " + std::to_string(groups.columns()));
  }
  Layout layout{columns::one_group(rows)};
  if (groups.columns() == 1) {
    if (groups.rows() != rows) throw std::runtime_error("the groups are not those of the rows");
    const std::vector<bool> gaps = columns::gap_rows(groups);
    if (const auto gap = std::find(gaps.begin(), gaps.end(), true); gap != gaps.end()) {
      throw BadInput("the ‹group› column \"" + groups[0].name() + "\" has a gap in row " +
                     std::to_string(gap - gaps.begin() + 1) + "; every row needs a group");
    }
    layout.groups = tally::distinct_rows(groups);
  }
  if (!serial) {
    if (layout.groups.count > 1) return layout.groups.count == rows ? Layout{} : layout;
    throw BadInput(
        "all rows are in one ‹group›, which leaves nothing to compare it with; if they "
        "are in time order, set ‹serial›");
  }
  std::vector<std::int64_t> seen(layout.groups.count);
  for (const Row group : layout.groups.of_row) {
    layout.times.push_back((2 * static_cast<std::int64_t>(rows) * group) + seen[group]++);
  }
  return layout;
}

Blocks blocks_of(const Layout& layout, FrameView frame) {
  if (layout.independent()) return {};
  const auto& [of_row, count] = layout.groups;
  Blocks blocks{of_row, count, {of_row.begin(), of_row.end()}};
  if (!layout.serial()) return blocks;

  const auto rows = static_cast<std::int64_t>(of_row.size());
  const double series = tally::effective_count(blocks, of_row.size());
  const auto length = static_cast<std::int64_t>(static_cast<double>(rows) / series);
  const Persistence found = persistence_of(layout, frame, length);
  if (!found.reach && count > 1 && !layout.groups_given) return blocks;
  const std::int64_t stretch = std::max(
      {rows / most_stretches,
       std::min(memories_in_a_stretch * found.memory, rows / fewest_stretches), std::int64_t{1}});
  blocks.places = layout.times;
  // With more, keeping the sides of a split apart would leave no rows.
  blocks.reach = std::min(found.reach.value_or(length / 2), stretch / 4);
  if (series < ample_groups) {
    columns::Groups stretches = stretches_of(layout, stretch);
    blocks.of_row = std::move(stretches.of_row);
    blocks.count = stretches.count;
  }
  return blocks;
}

void keep_apart(std::vector<std::size_t>& rows, std::span<const std::size_t> others,
                const Blocks& blocks) {
  if (blocks.empty()) return;
  std::vector<std::int64_t> places;
  places.reserve(others.size());
  for (const std::size_t row : others) places.push_back(blocks.places[row]);
  std::ranges::sort(places);
  std::erase_if(rows, [&](std::size_t row) {
    const auto next = std::ranges::lower_bound(places, blocks.places[row] - blocks.reach);
    return next != places.end() && *next <= blocks.places[row] + blocks.reach;
  });
}

}  // namespace leaklab::dependent
