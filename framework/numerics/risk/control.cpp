#include "risk/control.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "risk/excess.hpp"

namespace leaklab::risk {
namespace {

constexpr double false_alarms = 1e-3;

std::vector<Row> control_counts(const Lineup& lineup, const columns::Groups& groups) {
  std::vector<Row> counts(groups.count);
  for (std::size_t person = 0; person < lineup.people(); ++person)
    counts[groups.of_row[person]] += lineup.is_member(person) ? 0 : 1;
  return counts;
}

// Fisher's test of each band, and of all bands up to it, against the rest.
bool is_distributed_otherwise(const Lineup& lineup, std::size_t field) {
  const columns::Groups bands = lineup.bands_of(field);
  const Census census(bands, lineup.people());
  const std::vector<Row> control = control_counts(lineup, bands);
  const double level =
      false_alarms / static_cast<double>(4 * bands.count * lineup.released_fields().size());
  const auto is_odd = [&](std::size_t of_control, std::size_t all) {
    return hypergeometric_cdf(of_control, all, lineup.control(), lineup.people()) < level ||
           hypergeometric_cdf(all - of_control, all, lineup.members(), lineup.people()) < level;
  };
  Hits so_far;
  for (std::size_t band = 0; band < bands.count; ++band) {
    so_far = {so_far.hit + control[band], so_far.tried + census.people[band]};
    if (is_odd(control[band], census.people[band]) || is_odd(so_far.hit, so_far.tried)) return true;
  }
  return false;
}

// Rows that occur just twice, and how many of those are once on each side.
Hits twins_across(const Lineup& lineup) {
  columns::Groups rows = columns::one_group(lineup.people() + lineup.released());
  for (const std::size_t field : lineup.released_fields())
    rows = columns::crossed(rows, lineup.values_of(field));
  const Census census(rows, lineup.people());
  const std::vector<Row> control = control_counts(lineup, rows);
  Hits across;
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (census.people[row] != 2) continue;
    ++across.tried;
    across.hit += control[row] == 1 ? 1 : 0;
  }
  return across;
}

}  // namespace

std::vector<std::string> doubts_of_control(const Lineup& lineup) {
  std::vector<std::string> doubts;
  Places odd = lineup.released_fields();
  std::erase_if(odd, [&](std::size_t field) { return !is_distributed_otherwise(lineup, field); });
  if (!odd.empty()) {
    doubts.push_back(fmt::format(
        "the control differs from the original in \"{}\" by more than chance, which can pass for a "
        "risk or hide one; split both from one table at random, or leave such ‹columns› out",
        fmt::join(lineup.names_of(odd), "\", \"")));
  }
  const Hits twins = twins_across(lineup);
  const double share = Hits{lineup.members(), lineup.people()}.share();
  const double expected = 2 * share * (1 - share) * static_cast<double>(twins.tried);
  if (static_cast<double>(twins.hit) > expected + (4 * std::sqrt(expected)) + 4) {
    doubts.push_back(fmt::format(
        "{} rows of the control are in the original too, where chance explains about {:.0f}; that "
        "hides risk, since a control must hold other people",
        twins.hit, expected));
  }
  return doubts;
}

}  // namespace leaklab::risk
