#include "view/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "evidence/words.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_long_rows = 24;
constexpr std::size_t most_notes = 12;

Table::Item mean_item(const Summary& summary) {
  if (summary.ok == 0) return status_name(summary.repeats.front().second->status);
  Table::Item item = number_item(summary.mean);
  item.near_zero = summary.consistent_with_zero();
  if (item.near_zero) item.text.insert(0, "~");
  return item;
}

Table::Item mean_and_spread(const Summary& summary) {
  Table::Item item = mean_item(summary);
  item.spread = summary.spread;
  if (!std::isnan(item.spread)) item.text += " ± " + short_text(item.spread);
  return item;
}

bool is_bracket(const Summary& one) {
  return one.is_information() && one.interval == Interval::bound && one.ok > 0;
}

// A label must not take the name of another column, nor of one that CSV or Python adds or splits.
std::string free_header(std::string name, const Summary& one, std::set<std::string>& taken) {
  const auto names = [&] {
    return std::vector{name, name + " spread", name + " low", name + " high"};
  };
  const auto is_taken = [&](const std::string& text) { return taken.contains(text); };
  while (std::ranges::any_of(names(), is_taken) || name.ends_with("interval")) {
    name += one.is_information() ? " (estimator)" : " (metric)";
  }
  for (const std::string& text : names()) taken.insert(text);
  return name;
}

void explain_spread(Table& table, const Summaries& summaries) {
  std::set<std::size_t> counts;
  for (const Summary* one : summaries) {
    if (one->ok > 0 && !is_bracket(*one)) counts.insert(one->ok);
  }
  if (counts.empty()) return;
  const std::string least = counts.size() > 1 ? fmt::format("{} to ", *counts.begin()) : "";
  table.note(*counts.rbegin() == 1 ? "one repeat gives no spread"
                                   : fmt::format("mean ± standard deviation over {}{} repeats",
                                                 least, *counts.rbegin()));
}

Table::Item interval_of(const Summary& summary) {
  if (summary.interval == Interval::none || summary.ok == 0) return {};
  return interval_item(summary.low, summary.high);
}

// Also says what each bound is worth.
void explain_marks(Table& table, const Summaries& summaries) {
  if (std::ranges::any_of(summaries, &Summary::consistent_with_zero)) {
    table.note(near_zero_note);
  }
  for (const Summary* one : summaries) {
    if (!one->is_information() || one->ok == 0) continue;
    if (one->interval != Interval::bound && one->evidence.kind <= Evidence::Kind::estimate)
      continue;
    table.note(one->first_cell().method->label + ": " + evidence_of(*one));
  }
  note_secrets(table, summaries);
}

Table long_table(const std::string& title, const Summaries& summaries) {
  Table table{title,
              {"source", "samples", "mechanism", "metric", "unit", "repeats", "method", "mean",
               "interval", "spread", "truth", "bias", "rmse", "seconds", "missing"},
              7};
  for (const Summary* one : summaries) {
    const std::string tuned = one->tuned();
    table.rows.push_back(
        {one->source, count_item(one->samples), one->mechanism + (tuned.empty() ? "" : " " + tuned),
         one->metric, one->unit, count_item(one->ok), one->method, mean_item(*one),
         interval_of(*one), number_item(one->spread), number_item(one->truth),
         number_item(one->bias), number_item(one->rmse), seconds_item(one->seconds),
         missing_text(0, 0, one->ok > 0 ? one->missing() : 0)});
  }
  explain_marks(table, summaries);
  table.compact(6);
  explain_missing(table);
  return table;
}

// A row for each source, size and mechanism, and a column for each name that `column_of` gives.
Table wide_table(const std::string& title, const Summaries& summaries,
                 std::string (*column_of)(const Summary&), bool spread) {
  Table table{title, {"source", "samples", "mechanism", "tuned", "budget", "truth"}, 5};
  std::map<std::string, std::size_t> places;
  std::set<std::string> taken(table.header.begin(), table.header.end());
  taken.insert({"table", "low", "high"});
  for (const Summaries& column : group_by(summaries, column_of)) {
    places[column_of(*column.front())] = table.header.size();
    table.header.push_back(free_header(column_of(*column.front()), *column.front(), taken));
  }
  for (const Summaries& line : group_by(summaries, &mechanism_key)) {
    const Summary& first = *line.front();
    const auto verdict = first.verdict();
    auto& row = table.rows.emplace_back(
        std::vector<Table::Item>{first.source, count_item(first.samples), first.mechanism,
                                 first.tuned(), std::string(verdict ? name_of(*verdict) : "")});
    row.resize(table.header.size());
    for (const Summary* one : line) {
      if (one->is_information() && !std::isnan(one->truth)) row[5] = number_item(one->truth);
      const bool partial = one->ok > 0 && one->missing() > 0;
      Table::Item& item = row[places[column_of(*one)]];
      item = spread ? mean_and_spread(*one) : mean_item(*one);
      if (is_bracket(*one)) item = interval_of(*one);  // its middle may be far from the truth
      if (partial) item.text += '*';
      if (partial) table.note("* some repeats failed, were skipped or have not run");
    }
  }
  if (spread) explain_spread(table, summaries);
  explain_marks(table, summaries);
  table.compact(3);
  return table;
}

void add_estimator_tables(std::vector<Table>& tables, const Summaries& estimates,
                          const CompareRequest& request, bool released) {
  const bool every_row = request.every_row;
  const auto by_mechanism = group_by(estimates, [](const Summary& one) { return one.mechanism; });
  const bool few =
      !request.spread && estimates.size() <= most_long_rows && by_mechanism.size() == 1;
  if (every_row || few) {
    tables.push_back(long_table("Estimates", estimates));
  } else {
    const auto quantity = [&](const Summary& one) {
      const char* leakage = released ? "Leakage I(S;Y) in " : "Mutual information in ";
      return (one.metric == "leakage" ? leakage : "Utility I(X;Y) in ") + one.unit;
    };
    for (const Summaries& same : group_by(estimates, quantity)) {
      tables.push_back(wide_table(
          quantity(*same.front()), same, [](const Summary& one) { return one.method; },
          request.spread));
    }
  }
  const Summaries known =
      those(estimates, [](const Summary& one) { return !std::isnan(one.truth); });
  if (group_by(known, &mechanism_key).size() > (every_row || few ? 1 : 0)) {
    tables.push_back(accuracy_table(known));
  }
}

void add_measure_tables(std::vector<Table>& tables, const Summaries& measured,
                        const CompareRequest& request) {
  if (request.every_row || group_by(measured, &mechanism_key).size() == 1) {
    tables.push_back(long_table("Measures", measured));
    return;
  }
  for (const Summaries& method :
       group_by(measured, [](const Summary& one) { return one.method; })) {
    tables.push_back(wide_table(
        "Measure " + method.front()->method, method,
        [](const Summary& one) {
          const bool information = one.unit == "nats" || one.unit == "bits";
          return one.metric + (information ? " (" + one.unit + ")" : "");
        },
        request.spread));
  }
}

// One cell for each repeat of a mechanism: its methods share the tuning.
std::map<std::pair<std::size_t, std::string>, const CellResult*> tunings_of(
    const Summaries& mechanism) {
  std::map<std::pair<std::size_t, std::string>, const CellResult*> cells;
  for (const Summary* summary : mechanism) {
    for (const auto& [cell, row] : summary->repeats) {
      if (cell->tuned) cells.try_emplace({cell->repeat, setting_of(*cell)}, cell);
    }
  }
  return cells;
}

// A row for each tuned mechanism, with its verdict; and on what conditions a budget is met.
Table tuning_table(const Summaries& summaries) {
  Table table{"Tuning", {"source", "samples", "mechanism", "tuned", "budget", "upper end"}, 5};
  for (const Summaries& mechanism : group_by(summaries, &mechanism_key)) {
    const auto tunings = tunings_of(mechanism);
    std::map<Verdict, std::size_t> counts;
    CellList cells;
    double highest = unknown;
    for (const auto& [key, cell] : tunings) {
      const Tuned& tuned = *cell->tuned;  // NOLINT(bugprone-unchecked-optional-access): see above
      cells.push_back(cell);
      ++counts[tuned.verdict];
      highest = std::fmax(highest, upper_end_of(tuned.confirmed));
      if (tuned.verdict != Verdict::not_met) table.note(tuning_text(tuned));
    }
    if (cells.empty()) continue;
    const auto [worst, count] = *counts.rbegin();
    const std::string share = fmt::format(" in {} of {} repeats", count, cells.size());
    const Summary& place = *mechanism.front();
    table.rows.push_back(
        {place.source, count_item(place.samples), place.mechanism, settings_of(cells),
         std::string(name_of(worst)) + (count < cells.size() ? share : ""), number_item(highest)});
  }
  table.compact(2);
  return table;
}

Table trouble_table(const Summaries& summaries) {
  std::map<std::string, std::size_t> counts;
  for (const Summary* summary : summaries) {
    for (const auto& [cell, row] : summary->repeats) {
      if (row->status != Status::ok) {
        ++counts[status_name(row->status) + ", " + cell->method->label + ": " + row->message];
      } else if (!warnings_of(*row).empty()) {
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
    table.notes.push_back(text + " (" + counted(count, "row") + ")");
  }
  return table;
}

}  // namespace

void note_secrets(Table& table, const Summaries& summaries) {
  std::map<std::string, std::set<std::string>> sources_by_secret;
  for (const Summary* one : summaries) {
    const Evidence& evidence = one->evidence;
    if (evidence.law == Evidence::Law::source || evidence.about.empty()) continue;
    sources_by_secret[evidence.about].insert(one->source);
  }
  for (const Summary* one : summaries) {
    const std::string rows = one->is_information() ? judged_rows_text(one->evidence) : "";
    if (!rows.empty()) table.note(rows);
  }
  for (const auto& [secret, sources] : sources_by_secret) {
    const std::string whose = fmt::format(" of {}", fmt::join(sources, "; "));
    table.note(fmt::format("the secret{}: {}", sources_by_secret.size() > 1 ? whose : "", secret));
  }
}

std::vector<Table> comparison_tables(const CellList& cells, const std::vector<Summary>& owned,
                                     const CompareRequest& request,
                                     const std::vector<Frontier>& frontiers) {
  const Summaries all = pointers_to(owned);

  const Summaries shown =
      those(all, [&](const Summary& one) { return request.every_row || !one.is_aside(); });
  std::vector<Table> tables;
  if (request.by.empty()) {
    const auto is_information = std::mem_fn(&Summary::is_information);
    add_estimator_tables(tables, those(shown, is_information), request, has_mechanism(cells));
    add_measure_tables(tables, those(shown, std::not_fn(is_information)), request);
  } else {
    tables.push_back(grouped_table(shown, request.by, cells));
  }
  if (request.by.empty() || std::ranges::count(request.by, "mechanism") > 0) {
    tables.push_back(tuning_table(all));
    std::ranges::move(frontier_tables(frontiers, all), std::back_inserter(tables));
  }
  tables.push_back(trouble_table(all));
  std::erase_if(tables,
                [](const Table& table) { return table.rows.empty() && table.notes.empty(); });
  return tables;
}

}  // namespace leaklab::host
