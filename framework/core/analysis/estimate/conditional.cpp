// I(A;B | C) for an estimator that knows only I(A;B). Where C is categories, it is the mean of the
// information within each. Only what is left of C needs a difference of two estimates.
#include <cmath>
#include <tuple>

#include "estimate/estimate.hpp"
#include "stages/checks.hpp"
#include "tally/blocks.hpp"
#include "tally/counts.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

// Strata are worth it while nine rows in ten are in one that an estimator can work with.
constexpr std::size_t ample_stratum = 30;
constexpr std::size_t most_strata = 200;

// I(A;B | C) = I(A,C;B) - I(C;B). The interval treats the two errors as independent; they are in
// fact alike, so it errs on the wide side.
Estimate by_subtraction(const Estimator& estimator, FrameView a, FrameView b, FrameView given,
                        Context& context) {
  const Estimate without = checked_estimate(estimator.estimate(given, b, context));
  const Estimate with = checked_estimate(estimator.estimate(side_by_side(a, given), b, context));
  const double value = with.value - without.value;
  return {value,
          value - std::hypot(with.value - with.low, without.high - without.value),
          value + std::hypot(with.high - with.value, without.value - without.low),
          Interval::sampling,
          Side::none,
          {.kind = Evidence::Kind::estimate, .confidence = with.evidence.confidence}};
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
  return rest.columns() == 0 ? checked_estimate(estimator.estimate(a, b, context))
                             : by_subtraction(estimator, a, b, rest, context);
}

Estimate by_strata(const Estimator& estimator, FrameView a, FrameView b, const Strata& strata,
                   Context& context) {
  constexpr double normal_quantile = 1.959964;
  const columns::Members members(strata.groups);
  const auto rows = static_cast<double>(a.rows());
  double mean = 0;
  double squares = 0;
  double margins = 0;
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
      // The end that stops at 0 understates the spread.
      const double margin = share * std::max(found.high - found.value, found.value - found.low);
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
  }
  // The strata's shares are estimates too.
  const double margin = std::hypot(
      margins, normal_quantile * std::sqrt(std::max(squares - (mean * mean), 0.0) /
                                           tally::effective_count(context.blocks(), a.rows())));
  return {mean,          mean - margin,
          mean + margin, Interval::sampling,
          Side::none,    {.kind = Evidence::Kind::estimate}};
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
  if (estimator.has(LEAKLAB_ABILITY_CONDITIONAL))
    return estimator.estimate_given(a, b, given, context);
  const Strata strata = strata_of(given);
  if (strata.groups.count > 1) {
    context.note("the mean of the estimates within " + counted(strata.groups.count, "set") +
                 " of rows with equal given values");
  }
  if (strata.rest.columns() > 0) {
    context.note("the difference of two estimates, with and without " +
                 joined(columns::without_marks(a).view().names()));
  }
  return strata.groups.count > 1 ? by_strata(estimator, a, b, strata, context)
                                 : within(estimator, a, b, strata.rest, context);
}

}  // namespace leaklab::host
