#include "query/tally.hpp"

#include <leaklab/error.hpp>

#include "text/nearest.hpp"

namespace leaklab::query {
namespace {

constexpr std::size_t most_totals = 50'000'000;

// The stream's columns: those of the conditions, then the group's, the user's and the value's.
tables::StreamOptions stream_options(const Selection& selection) {
  tables::StreamOptions options{{}, selection.format, selection.multiline};
  for (const Condition& condition : selection.conditions) {
    options.columns.push_back(condition.column());
  }
  for (const auto& name : {selection.by, selection.user, selection.column}) {
    if (name) options.columns.push_back(*name);
  }
  return options;
}

}  // namespace

Tally::Tally(const Data& data, Selection selection, const Statistic& statistic)
    : selection_(std::move(selection)),
      statistic_(statistic),
      rows_(data, stream_options(selection_)),
      groups_(selection_.groups, rows_.format()) {
  if (const auto twin = groups_.repeated()) {
    throw BadInput("‹groups› names \"" + selection_.groups[*twin] +
                   "\" twice, perhaps in two spellings");
  }
  for (Condition& condition : selection_.conditions) condition.adopt(rows_.format());
  const std::size_t groups = std::max<std::size_t>(selection_.groups.size(), 1);
  host::need(groups * statistic.total_count() <= most_totals,
             "too many groups for this statistic: give fewer, or a coarser ‹grid›");
  totals_.assign(groups, std::vector<std::int64_t>(statistic.total_count()));
}

bool Tally::meets_conditions() const {
  for (std::size_t i = 0; i < selection_.conditions.size(); ++i) {
    if (!selection_.conditions[i].holds(rows_[i])) return false;
  }
  return true;
}

std::optional<std::size_t> Tally::group_of_row() const {
  if (!selection_.by) return 0;
  return groups_.find(rows_[by_position_]);
}

std::optional<double> Tally::value_of_row() const {
  if (!selection_.column) return 0;
  const auto number = rows_[value_position_].number();
  return number ? number : selection_.unreadable;
}

// A person's first rows count, whatever the other people's are. Rows that name no person do not.
bool Tally::admits_user() {
  if (!selection_.user) return true;
  const tables::Key user = rows_[user_position_].key();
  return !user.missing() && ++rows_by_user_[user] <= selection_.max_rows;
}

void Tally::read_rows(const std::function<void()>& now_and_then) {
  for (std::size_t row = 0; rows_.next(); ++row) {
    if (row % 4096 == 0 && now_and_then) now_and_then();
    if (!meets_conditions()) continue;
    const std::optional<std::size_t> group = group_of_row();
    if (!group) continue;
    const std::optional<double> value = value_of_row();
    if (value && admits_user()) statistic_.add(*value, totals_[*group]);
  }
}

std::vector<std::vector<Answer>> Tally::answer(Random& random) const {
  std::vector<std::vector<Answer>> answers;
  answers.reserve(totals_.size());
  for (const auto& totals : totals_) answers.push_back(statistic_.answer(totals, random));
  return answers;
}

}  // namespace leaklab::query
