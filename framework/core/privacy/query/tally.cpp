#include "query/tally.hpp"

#include <leaklab/error.hpp>

#include "text/nearest.hpp"

namespace leaklab::query {

std::size_t Question::group_count() const {
  std::size_t count = 1;
  for (const Grouping& key : by) count *= key.groups.size();
  return count;
}

tables::StreamOptions Survey::stream_options() const {
  std::vector<std::string> names;
  for (const Question& question : questions) {
    for (const Condition& condition : question.conditions) names.push_back(condition.column());
    for (const Grouping& key : question.by) names.push_back(key.column);
    if (user) names.push_back(*user);
    if (const auto& column = question.column) names.push_back(*column);
  }
  return {host::without_repeats(std::move(names)), format, multiline};
}

std::vector<tables::Keys> groups_of(const Question& question, const tables::Format& format) {
  std::vector<tables::Keys> groups;
  for (const Grouping& key : question.by) {
    if (const auto twin = groups.emplace_back(key.groups, format).repeated()) {
      throw BadInput(question.origin + (question.origin.empty() ? "‹groups›" : "\"groups\"") +
                     " names \"" + key.groups[*twin] + "\" twice, perhaps in two spellings");
    }
  }
  return groups;
}

Tally::Tally(const Data& data, const Survey& survey)
    : Tally(data, survey, survey.stream_options()) {}

Tally::Tally(const Data& data, const Survey& survey, const tables::StreamOptions& options)
    : rows_(data, options), max_rows_(survey.max_rows) {
  const auto place_of = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(options.columns, name) - options.columns.begin();
  };
  if (survey.user) user_place_ = place_of(*survey.user);
  for (const Question& question : survey.questions) {
    Counter counter{question, groups_of(question, rows_.format())};
    for (Condition& condition : counter.question.conditions) {
      condition.adopt(rows_.format());
      counter.condition_places.push_back(place_of(condition.column()));
    }
    for (const Grouping& key : question.by) counter.key_places.push_back(place_of(key.column));
    if (const auto& column = question.column) counter.value_place = place_of(*column);
    counter.totals.resize(question.group_count() * question.statistic->total_count());
    counters_.push_back(std::move(counter));
  }
}

// None for a row that is not selected.
std::optional<std::size_t> Tally::group_of_row(const Counter& counter) const {
  const Question& question = counter.question;
  for (std::size_t i = 0; i < question.conditions.size(); ++i) {
    if (!question.conditions[i].holds(rows_[counter.condition_places[i]])) return std::nullopt;
  }
  std::size_t combination = 0;
  for (std::size_t i = 0; i < question.by.size(); ++i) {
    const auto group = counter.groups[i].find(rows_[counter.key_places[i]]);
    if (!group) return std::nullopt;
    combination = (combination * question.by[i].groups.size()) + *group;
  }
  return combination;
}

std::optional<double> Tally::value_of_row(const Counter& counter) const {
  if (!counter.question.column) return 0;
  const auto number = rows_[counter.value_place].number();
  return number ? number : counter.question.unreadable;
}

// A person's first rows count, whatever the other people's are. Rows that name no person do not.
bool Tally::admits_user(Counter& counter) {
  if (!user_place_) return true;
  if (!user_of_row_) {
    tables::Key user = rows_[*user_place_].key();
    if (user.missing()) return false;
    user_of_row_ = user_numbers_.try_emplace(std::move(user), user_numbers_.size()).first->second;
  }
  counter.rows_by_user.resize(user_numbers_.size());
  std::uint32_t& taken = counter.rows_by_user[*user_of_row_];
  if (taken >= max_rows_) return false;
  ++taken;
  return true;
}

void Tally::read_rows(const std::function<void()>& now_and_then) {
  for (std::size_t row = 0; rows_.next(); ++row) {
    if (row % 4096 == 0 && now_and_then) now_and_then();
    user_of_row_.reset();
    for (Counter& counter : counters_) {
      const std::optional<std::size_t> group = group_of_row(counter);
      if (!group) continue;
      const std::optional<double> value = value_of_row(counter);
      if (!value || !admits_user(counter)) continue;
      const Statistic& statistic = *counter.question.statistic;
      const std::size_t width = statistic.total_count();
      statistic.add(*value, std::span(counter.totals).subspan(*group * width, width));
    }
  }
}

std::vector<std::vector<Answer>> Tally::answer(std::size_t question, Random& random) const {
  const Counter& counter = counters_[question];
  const Statistic& statistic = *counter.question.statistic;
  const std::size_t width = statistic.total_count();
  std::vector<std::vector<Answer>> answers;
  for (std::size_t start = 0; start < counter.totals.size(); start += width) {
    answers.push_back(statistic.answer(Totals(counter.totals).subspan(start, width), random));
  }
  return answers;
}

}  // namespace leaklab::query
