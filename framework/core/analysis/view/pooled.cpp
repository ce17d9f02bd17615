#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

constexpr auto meaning_of_solved = "solved: the mean is within 10% or 0.03 nats of the truth";

// The yardstick of the "Beyond Normal" comparison: 10% or 0.03 nats, whichever is wider.
bool solved(const Summary& summary) {
  const double least = summary.unit == "bits" ? 0.03 / std::log(2) : 0.03;
  return std::abs(summary.bias) <= std::max(0.1 * summary.truth, least);
}

// Means over the tasks that gave a number, of `expected` tasks in all.
struct Pooled {
  Pooled(const Summaries& tasks, std::size_t expected) {
    const Summaries done = those(tasks, [](const Summary& one) { return one.ok > 0; });
    const auto average = [&](double Summary::* member, double power) {
      double sum = 0;
      for (const Summary* one : done) sum += std::pow(one->*member, power);
      return std::pow(sum / static_cast<double>(done.size()), 1 / power);
    };
    mean = number_item(average(&Summary::mean, 1));
    spread = number_item(average(&Summary::spread, 2));
    bias = number_item(average(&Summary::bias, 1));
    rmse = number_item(average(&Summary::rmse, 2));
    seconds = seconds_item(average(&Summary::seconds, 1));
    const Summaries known = those(
        tasks, [](const Summary& one) { return one.is_information() && !std::isnan(one.truth); });
    if (!known.empty())
      share_solved = fmt::format("{}/{}", those(known, &solved).size(), known.size());
    count = count_item(done.size());
    std::size_t repeats = 0;
    for (const Summary* one : done) repeats += one->missing();
    missing = missing_text(expected - std::min(expected, done.size()), expected, repeats);
  }

  Table::Item count, mean, spread, share_solved, bias, rmse, seconds, missing;
};

// Numbers from different methods are never pooled, so the method is always one of the columns.
std::vector<GroupColumn> group_columns(std::vector<std::string> names, const CellList& cells) {
  names.emplace_back("method");
  std::vector<GroupColumn> columns;
  for (const std::string& name : names) {
    const GroupColumn column(name, cells);
    if (std::ranges::count(columns, column.name(), &GroupColumn::name) == 0)
      columns.push_back(column);
  }
  return columns;
}

// What a summary shares with those that tell which tasks it should have: an estimate with the other
// estimators', and a measure's metric with all that the measure gave, or failed to.
std::vector<std::string> peers_key(const Summary& one, const std::vector<GroupColumn>& columns) {
  std::vector key{one.is_information() ? one.metric : '\0' + one.method};
  for (const GroupColumn& column : columns) {
    if (!column.name().starts_with("method")) key.push_back(column.of(one));
  }
  return key;
}

using Expected = std::map<std::vector<std::string>, std::set<std::string>>;

Expected expected_tasks(const Summaries& summaries, const std::vector<GroupColumn>& columns) {
  Expected tasks;
  for (const Summary* one : summaries) tasks[peers_key(*one, columns)].insert(mechanism_key(*one));
  return tasks;
}

std::string estimator_key(const Summary& one) {
  return one.metric + '\0' + one.unit + '\0' + one.method;
}

}  // namespace

std::string missing_text(std::size_t tasks, std::size_t of_tasks, std::size_t repeats) {
  std::vector<std::string> parts;
  if (tasks > 0) parts.push_back(fmt::format("{} of {} tasks", tasks, of_tasks));
  if (repeats > 0) parts.push_back(counted(repeats, "repeat"));
  return joined(parts);
}

void explain_missing(Table& table) {
  if (std::ranges::count(table.header, "missing") == 0) return;
  table.note(
      "missing: failed, skipped or not run, and left out of the row, which is therefore no match "
      "for a complete one");
}

Table grouped_table(const Summaries& summaries, std::vector<std::string> by,
                    const CellList& cells) {
  const std::vector<GroupColumn> columns = group_columns(std::move(by), cells);
  Table table{"Means over tasks", {"metric", "unit"}};
  for (const GroupColumn& column : columns) table.header.push_back(column.name());
  table.key_columns = table.header.size();
  table.header.insert(table.header.end(),
                      {"tasks", "mean", "spread", "solved", "bias", "rmse", "seconds", "missing"});
  const auto keys_of = [&](const Summary& one) {
    std::vector keys{one.metric, one.unit};
    for (const GroupColumn& column : columns) keys.push_back(column.of(one));
    return keys;
  };
  const auto key = [&](const Summary& one) { return joined(keys_of(one), std::string(1, '\0')); };
  Expected expected = expected_tasks(summaries, columns);
  for (const Summaries& group : group_by(summaries, key)) {
    const std::vector<std::string> keys = keys_of(*group.front());
    auto& row = table.rows.emplace_back(keys.begin(), keys.end());
    const Pooled pooled(group, expected[peers_key(*group.front(), columns)].size());
    row.insert(row.end(), {pooled.count, pooled.mean, pooled.spread, pooled.share_solved,
                           pooled.bias, pooled.rmse, pooled.seconds, pooled.missing});
  }
  std::ranges::stable_sort(table.rows, {}, [](const auto& row) { return row.front().text; });
  table.compact(2);
  if (std::ranges::count(table.header, "solved") > 0) table.note(meaning_of_solved);
  explain_missing(table);
  note_secrets(table, summaries);
  return table;
}

Table accuracy_table(const Summaries& summaries) {
  Table table{"Estimators against the truth",
              {"metric", "unit", "estimator", "solved", "bias", "rmse", "seconds", "missing"},
              3};
  Expected expected = expected_tasks(summaries, {});
  for (const Summaries& tasks : group_by(summaries, &estimator_key)) {
    const Summary& first = *tasks.front();
    const Pooled pooled(tasks, expected[peers_key(first, {})].size());
    table.rows.push_back({first.metric, first.unit, first.method, pooled.share_solved, pooled.bias,
                          pooled.rmse, pooled.seconds, pooled.missing});
  }
  std::ranges::stable_sort(table.rows, {}, [](const auto& row) { return row.front().text; });
  table.note(meaning_of_solved);
  table.compact(2);
  explain_missing(table);
  return table;
}

std::vector<Accuracy> ranking_of(const std::vector<Summary>& summaries) {
  const Summaries known = those(pointers_to(summaries), [](const Summary& one) {
    return one.is_information() && !std::isnan(one.truth);
  });
  Expected expected = expected_tasks(known, {});
  std::vector<Accuracy> ranking;
  for (const Summaries& tasks : group_by(known, &estimator_key)) {
    const Summaries done = those(tasks, [](const Summary& one) { return one.ok > 0; });
    if (done.empty()) continue;
    const Summary* worst = *std::ranges::max_element(
        done, {}, [](const Summary* one) { return std::pair(!solved(*one), std::abs(one->bias)); });
    const std::size_t all = expected[peers_key(*worst, {})].size();
    const Pooled pooled(tasks, all);
    std::size_t missing = 0;
    for (const Summary* one : done) missing += one->missing();
    ranking.push_back({worst->metric, worst->unit, worst->method, all, done.size(),
                       those(done, &solved).size(), missing, pooled.rmse.value,
                       pooled.seconds.value, static_cast<std::size_t>(worst - summaries.data())});
  }
  std::ranges::stable_sort(ranking, {}, [](const Accuracy& one) {
    return std::tuple(one.metric, one.tasks - one.answered, one.missing_repeats,
                      one.tasks - one.solved, std::isnan(one.rmse) ? HUGE_VAL : one.rmse);
  });
  return ranking;
}

}  // namespace leaklab::host
