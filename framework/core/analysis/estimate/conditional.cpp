// I(A;B | C) for an estimator that knows only I(A;B). Where C is categories, it is the mean of the
// information within each. Only what is left of C needs a difference of two estimates.
#include <cmath>
#include <tuple>

#include "estimate/estimate.hpp"
#include "stages/checks.hpp"
#include "tally/blocks.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

// Strata are worth it while nine rows in ten are in one that an estimator can work with.
constexpr std::size_t ample_stratum = 30;
constexpr std::size_t most_strata = 200;

// Half the width of the interval, without its room for bias. An end that stops at 0 understates it.
double spread_of(const Estimate& estimate) {
  const double above =
      std::isinf(estimate.high) ? 0 : estimate.high - estimate.room_for_bias - estimate.value;
  return std::max(estimate.value - estimate.low, above);
}

// I(A;B | C) = I(A,C;B) - I(C;B). The interval treats the two errors as independent; they are in
// fact alike, so it errs on the wide side.
Estimate by_subtraction(const Estimator& estimator, FrameView a, FrameView b, FrameView given,
                        Context& context) {
  context.note("the difference of two estimates, with and without " +
               joined(columns::without_marks(a).view().names()));
  const Estimate without = checked_estimate(estimator.estimate(given, b, context));
  const Estimate with = checked_estimate(estimator.estimate(side_by_side(a, given), b, context));
  const double value = with.value - without.value;
  const double margin = std::hypot(spread_of(with), spread_of(without));
  return {value,
          value - margin - std::min(without.room_for_bias, std::max(value, 0.0)),
          value + margin + with.room_for_bias,
          Interval::sampling,
          Side::none,
          {.kind = Evidence::Kind::estimate, .confidence = with.evidence.confidence},
          with.room_for_bias};
}

// None if the estimator leaves such given columns to the host.
std::optional<Estimate> directly(const Estimator& estimator, FrameView a, FrameView b,
                                 FrameView given, Context& context) {
  if (!estimator.has(LEAKLAB_ABILITY_CONDITIONAL)) return std::nullopt;
  const Estimate found = estimator.estimate_given(a, b, given, context);
  if (std::isnan(found.value)) return std::nullopt;
  return checked_estimate(found);
}

struct Strata {
  columns::Groups groups;
  Frame rest;  // the given columns that they do not settle
};

bool are_ample(const columns::Groups& strata) {
  std::size_t in_small = 0;
  for (const columns::Row size : columns::sizes(strata))
    in_small += size < ample_stratum ? size : 0;
  return strata.count <= most_strata && 10 * in_small <= strata.of_row.size();
}

// The coarsest columns go first.
Strata strata_of(FrameView given) {
  std::vector<std::pair<columns::Groups, std::size_t>> by_column;
  by_column.reserve(given.columns());
  for (std::size_t i = 0; i < given.columns(); ++i) {
    by_column.emplace_back(tally::distinct_rows(given.slice_columns(i, 1)), i);
  }
  std::ranges::sort(by_column, {}, [&](const auto& one) {
    return std::pair(one.first.count, given[one.second].name());
  });
  Strata strata{columns::one_group(given.rows()), {}};
  for (const auto& [groups, column] : by_column) {
    columns::Groups finer = columns::crossed(strata.groups, groups);
    if (are_ample(finer)) {
      strata.groups = std::move(finer);
    } else {
      strata.rest.borrow(given[column]);
    }
  }
  return strata;
}

Frame varying_rows(FrameView frame, std::span<const std::size_t> rows) {
  Frame varying;
  for (const ColumnView column : columns::table_of_rows(frame, rows)) {
    const auto values = column.values();
    if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end())
      varying.builder().copy(column);
  }
  return varying;
}

Estimate within(const Estimator& estimator, FrameView a, FrameView b, FrameView rest,
                Context& context) {
  if (a.columns() == 0 || b.columns() == 0) return {0, 0, 0, Interval::sampling};
  if (rest.columns() == 0) return checked_estimate(estimator.estimate(a, b, context));
  const std::optional<Estimate> direct = directly(estimator, a, b, rest, context);
  return direct ? *direct : by_subtraction(estimator, a, b, rest, context);
}

Estimate by_strata(const Estimator& estimator, FrameView a, FrameView b, const Strata& strata,
                   Context& context) {
  const columns::Members members(strata.groups);
  const auto rows = static_cast<double>(a.rows());
  double mean = 0;
  double squares = 0;
  double margins = 0;
  double room = 0;
  std::size_t unseen = 0;
  for (std::size_t stratum = 0; stratum < strata.groups.count; ++stratum) {
    const std::vector<std::size_t> own(members[stratum].begin(), members[stratum].end());
    const double share = static_cast<double>(own.size()) / rows;
    Recorder reports;
    Context part = context.part(reports, context.random().fork(), context.threads());
    part.set_blocks(context.blocks().of_rows(own));
    try {
      const Estimate found = within(estimator, varying_rows(a, own), varying_rows(b, own),
                                    varying_rows(strata.rest, own), part);
      mean += share * found.value;
      squares += share * found.value * found.value;
      const double margin = share * spread_of(found);
      // A small stratum must not leave the whole open; it counts for what its rows can show.
      room += share * (share > 0.1 ? found.room_for_bias
                                   : std::min(found.room_for_bias, std::log(share * rows)));
      // Strata that share blocks may err together.
      margins = context.blocks().empty() ? std::hypot(margins, margin) : margins + margin;
    } catch (const Skipped&) {
      if (share > 0.1) throw;
      unseen += own.size();
    }
    for (const std::string& warning : reports.warnings) {
      if (share > 0.1) context.warn("among rows with equal given values, " + warning);
    }
  }
  if (unseen > 0) {
    context.warn(counted(unseen, "row") + " with rare given values count as telling nothing");
    room += static_cast<double>(unseen) / rows * std::log(rows);
  }
  // The strata's shares are estimates too.
  const double margin = std::hypot(
      margins, tally::z95 * std::sqrt(std::max(squares - (mean * mean), 0.0) /
                                      tally::effective_count(context.blocks(), a.rows())));
  return {mean,
          mean - margin,
          mean + margin + room,
          Interval::sampling,
          Side::none,
          {.kind = Evidence::Kind::estimate},
          room};
}

}  // namespace

bool comes_first(FrameView a, FrameView b) {
  const auto weight = [](FrameView side) {
    std::size_t numeric = 0;
    for (const ColumnView column : side) numeric += column.categorical() ? 0 : 1;
    return std::tuple(numeric, side.columns(), side.names());
  };
  return weight(a) >= weight(b);
}

Estimate conditional_estimate(const Estimator& estimator, FrameView a, FrameView b, FrameView given,
                              Context& context) {
  if (!comes_first(a, b)) std::swap(a, b);
  if (std::optional<Estimate> direct = directly(estimator, a, b, given, context)) return *direct;
  const Strata strata = strata_of(given);
  if (strata.groups.count < 2) return within(estimator, a, b, strata.rest, context);
  context.note("the mean of the estimates within " + counted(strata.groups.count, "set") +
               " of rows with equal given values");
  if (strata.rest.columns() > 0) {
    context.note("within those, " + joined(columns::without_marks(strata.rest).view().names()) +
                 " stayed given");
  }
  return by_strata(estimator, a, b, strata, context);
}

}  // namespace leaklab::host
