#include "view/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "view/selection.hpp"
#include "view/text.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_long_rows = 24;
constexpr std::size_t most_notes = 12;
constexpr auto meaning_of_solved = "solved: the mean is within 10% or 0.03 nats of the truth";

template <class Keep>
Summaries those(const Summaries& all, const Keep& keep) {
  Summaries kept;
  std::ranges::copy_if(all, std::back_inserter(kept),
                       [&](const Summary* one) { return keep(*one); });
  return kept;
}

// The yardstick of the "Beyond Normal" comparison: 10% or 0.03 nats, whichever is wider.
bool solved(const Summary& summary) {
  const double least = summary.unit == "bits" ? 0.03 / std::log(2) : 0.03;
  return std::abs(summary.bias) <= std::max(0.1 * summary.truth, least);
}

std::string mean_text(const Summary& summary) {
  if (summary.ok == 0) return status_name(summary.repeats.front().second->status);
  return (summary.consistent_with_zero() ? "~" : "") + short_text(summary.mean);
}

std::string interval_text(const Summary& summary) {
  if (summary.interval == Interval::none || summary.ok == 0) return "";
  return "[" + short_text(summary.low) + ", " + short_text(summary.high) + "]";
}

std::string seconds_text(double seconds) {
  return std::isnan(seconds) ? "" : fmt::format("{:.3f}", seconds);
}

void explain_marks(Table& table, const Summaries& summaries) {
  if (std::ranges::any_of(summaries, &Summary::consistent_with_zero)) {
    table.notes.emplace_back("~ consistent with 0");
  }
}

Table long_table(const std::string& title, const Summaries& summaries) {
  Table table{title,
              {"source", "samples", "mechanism", "metric", "unit", "repeats", "method", "mean",
               "interval", "spread", "truth", "bias", "rmse", "seconds"},
              7};
  for (const Summary* one : summaries) {
    const std::string tuned = one->tuned();
    table.rows.push_back({one->source, std::to_string(one->samples),
                          one->mechanism + (tuned.empty() ? "" : " " + tuned), one->metric,
                          one->unit, std::to_string(one->ok), one->method, mean_text(*one),
                          interval_text(*one), short_text(one->spread), short_text(one->truth),
                          short_text(one->bias), short_text(one->rmse),
                          seconds_text(one->seconds)});
  }
  explain_marks(table, summaries);
  table.compact(6);
  return table;
}

// A row for each source, size and mechanism, and a column for each name that `column_of` gives.
Table wide_table(const std::string& title, const Summaries& summaries,
                 std::string (*column_of)(const Summary&)) {
  Table table{title, {"source", "samples", "mechanism", "tuned", "budget", "truth"}, 5};
  std::map<std::string, std::size_t> places;
  for (const Summaries& column : group_by(summaries, column_of)) {
    places[column_of(*column.front())] = table.header.size();
    table.header.push_back(column_of(*column.front()));
  }
  for (const Summaries& line : group_by(summaries, &mechanism_key)) {
    const Summary& first = *line.front();
    auto& row =
        table.rows.emplace_back(std::vector{first.source, std::to_string(first.samples),
                                            first.mechanism, first.tuned(), first.verdict()});
    row.resize(table.header.size());
    for (const Summary* one : line) {
      if (one->is_information() && !std::isnan(one->truth)) row[5] = short_text(one->truth);
      const bool bracket = one->is_information() && one->interval == Interval::bound && one->ok > 0;
      row[places[column_of(*one)]] = bracket ? interval_text(*one) : mean_text(*one);
    }
  }
  explain_marks(table, summaries);
  table.compact(3);
  return table;
}

// Means over the tasks that gave a number.
struct Pooled {
  explicit Pooled(const Summaries& tasks) {
    const Summaries done = those(tasks, [](const Summary& one) { return one.ok > 0; });
    const auto average = [&](double Summary::* member, double power) {
      double sum = 0;
      for (const Summary* one : done) sum += std::pow(one->*member, power);
      return std::pow(sum / static_cast<double>(done.size()), 1 / power);
    };
    mean = short_text(average(&Summary::mean, 1));
    spread = short_text(average(&Summary::spread, 2));
    bias = short_text(average(&Summary::bias, 1));
    rmse = short_text(average(&Summary::rmse, 2));
    seconds = seconds_text(average(&Summary::seconds, 1));
    const Summaries known = those(
        tasks, [](const Summary& one) { return one.is_information() && !std::isnan(one.truth); });
    if (!known.empty())
      share_solved = fmt::format("{}/{}", those(known, &solved).size(), known.size());
    count = std::to_string(done.size());
  }

  std::string count, mean, spread, share_solved, bias, rmse, seconds;
};

Table grouped_table(const Summaries& summaries, const std::vector<GroupColumn>& columns) {
  Table table{"Means over tasks", {"metric", "unit"}};
  for (const GroupColumn& column : columns) table.header.push_back(column.name());
  table.key_columns = table.header.size();
  table.header.insert(table.header.end(),
                      {"tasks", "mean", "spread", "solved", "bias", "rmse", "seconds"});
  std::map<std::vector<std::string>, Summaries> groups;
  for (const Summary* one : summaries) {
    std::vector keys{one->metric, one->unit};
    for (const GroupColumn& column : columns) keys.push_back(column.of(*one));
    Summaries& group = groups[keys];
    if (group.empty()) table.rows.push_back(keys);
    group.push_back(one);
  }
  for (auto& row : table.rows) {
    const Pooled pooled(groups[row]);
    row.insert(row.end(), {pooled.count, pooled.mean, pooled.spread, pooled.share_solved,
                           pooled.bias, pooled.rmse, pooled.seconds});
  }
  std::ranges::stable_sort(table.rows, {}, [](const auto& row) { return row.front(); });
  table.compact(2);
  if (std::ranges::count(table.header, "solved") > 0) table.notes.emplace_back(meaning_of_solved);
  return table;
}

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

Table accuracy_table(const Summaries& summaries) {
  Table table{"Estimators against the truth",
              {"metric", "unit", "estimator", "solved", "bias", "rmse", "seconds"},
              3};
  const auto key = [](const Summary& one) {
    return one.metric + '\0' + one.unit + '\0' + one.method;
  };
  for (const Summaries& tasks : group_by(summaries, key)) {
    const Summary& first = *tasks.front();
    const Pooled pooled(tasks);
    table.rows.push_back({first.metric, first.unit, first.method, pooled.share_solved, pooled.bias,
                          pooled.rmse, pooled.seconds});
  }
  std::ranges::stable_sort(table.rows, {}, [](const auto& row) { return row.front(); });
  table.notes.emplace_back(meaning_of_solved);
  table.compact(2);
  return table;
}

void add_estimator_tables(std::vector<Table>& tables, const Summaries& estimates, bool every_row) {
  const auto by_mechanism = group_by(estimates, [](const Summary& one) { return one.mechanism; });
  const bool few = estimates.size() <= most_long_rows && by_mechanism.size() == 1;
  if (every_row || few) {
    tables.push_back(long_table("Estimates", estimates));
  } else {
    const auto quantity = [](const Summary& one) {
      return (one.metric == "leakage" ? "Leakage I(S;Y) in " : "Utility I(X;Y) in ") + one.unit;
    };
    for (const Summaries& same : group_by(estimates, quantity)) {
      tables.push_back(
          wide_table(quantity(*same.front()), same, [](const Summary& one) { return one.method; }));
    }
  }
  const Summaries known =
      those(estimates, [](const Summary& one) { return !std::isnan(one.truth); });
  if (group_by(known, &mechanism_key).size() > (every_row || few ? 1 : 0)) {
    tables.push_back(accuracy_table(known));
  }
}

void add_measure_tables(std::vector<Table>& tables, const Summaries& measured, bool every_row) {
  if (every_row || group_by(measured, &mechanism_key).size() == 1) {
    tables.push_back(long_table("Measures", measured));
    return;
  }
  for (const Summaries& method :
       group_by(measured, [](const Summary& one) { return one.method; })) {
    tables.push_back(
        wide_table("Measure " + method.front()->method, method, [](const Summary& one) {
          const bool information = one.unit == "nats" || one.unit == "bits";
          return one.metric + (information ? " (" + one.unit + ")" : "");
        }));
  }
}

Table trouble_table(const Summaries& summaries) {
  std::map<std::string, std::size_t> counts;
  for (const Summary* summary : summaries) {
    for (const auto& [cell, row] : summary->repeats) {
      if (row->status != Status::ok) {
        ++counts[status_name(row->status) + ", " + cell->method->label + ": " + row->message];
      } else if (row->message.find("warning: ") != std::string::npos) {
        ++counts[cell->method->label + ": " + row->message];
      }
    }
  }
  std::vector<std::pair<std::string, std::size_t>> lines(counts.begin(), counts.end());
  std::ranges::stable_sort(lines, std::greater{}, [](const auto& line) {
    return std::pair(line.first.starts_with("failed"), line.second);
  });
  Table table{"Notes"};
  for (const auto& [text, count] : lines) {
    if (table.notes.size() == most_notes) {
      table.notes.push_back(
          fmt::format("and {} more, which `export` shows", lines.size() - most_notes));
      break;
    }
    table.notes.push_back(fmt::format("{} ({} row{})", text, count, count == 1 ? "" : "s"));
  }
  return table;
}

}  // namespace

std::vector<Table> comparison_tables(const CellList& cells, const ComparisonOptions& options) {
  const std::vector<Summary> owned = summarise(cells);
  Summaries all;
  all.reserve(owned.size());
  for (const Summary& summary : owned) all.push_back(&summary);

  const Summaries shown =
      those(all, [&](const Summary& one) { return options.every_row || !one.is_aside(); });
  std::vector<Table> tables;
  if (options.by.empty()) {
    const auto is_information = std::mem_fn(&Summary::is_information);
    add_estimator_tables(tables, those(shown, is_information), options.every_row);
    add_measure_tables(tables, those(shown, std::not_fn(is_information)), options.every_row);
  } else {
    tables.push_back(grouped_table(shown, group_columns(options.by, cells)));
  }
  if (options.by.empty() || std::ranges::count(options.by, "mechanism") > 0) {
    std::ranges::move(frontier_tables(all, options.frontier), std::back_inserter(tables));
  }
  tables.push_back(trouble_table(all));
  std::erase_if(tables,
                [](const Table& table) { return table.rows.empty() && table.notes.empty(); });
  return tables;
}

}  // namespace leaklab::host
