#include "risk/in_cell.hpp"

#include <fmt/format.h>

namespace leaklab::risk {

void declare_confidence(Parameters& parameters, Options& options) {
  parameters.add("confidence", options.confidence, "How often the interval holds")
      .at_least(0.5)
      .below(1);
}

void declare_roles(Parameters& parameters, Options& options) {
  parameters.add("secret", options.secret, "The columns that the attacker is after");
  parameters.add("known", options.known, "The columns that the attacker has of each person");
  parameters.add("max_rows", options.max_rows, "The most members, and control rows, to look up")
      .at_least(fewest_rows);
}

Lineup lineup_of(const Cell& cell, Context& context) {
  const std::size_t rows = cell.data.rows();
  if (rows < 2 * fewest_rows) throw Skipped(fmt::format("it needs {} rows", 2 * fewest_rows));
  if (cell.release.rows() != rows) throw Skipped("it needs one released row for each of the data");
  Frame people = side_by_side(cell.data, {});
  for (const ColumnView column : cell.secret) {
    if (!cell.data.find(column.name())) people.borrow(column);
  }
  const std::vector<std::size_t> order = context.random().permutation(rows);
  const auto members = std::span(order).first(rows / 2);
  return {take_rows(people, members), take_rows(people, std::span(order).subspan(rows / 2)),
          take_rows(cell.release, members), context.random()};
}

void report(const Finding& found, const Context& context) {
  const Estimate& risk = found.risk;
  const Attempt& best = found.attempts[found.best];
  context.metric(
      {"risk", risk.value, "", risk.low, risk.high, risk.interval, unknown, risk.evidence});
  context.metric({"members_hit", best.members.share()});
  context.metric({"control_hit", best.control.share()});
  context.note("best attack: " + best.attack);
}

}  // namespace leaklab::risk
