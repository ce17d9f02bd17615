#include "view/differences.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <set>
#include <unordered_map>

#include "tally/means.hpp"
#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

// Methods or mechanisms: what differs within a pair.
struct Axis {
  const char* word;
  std::string Summary::* name;
  Owner setup;
  const char* other_word;
  std::string Summary::* other_name;
};

constexpr Axis methods{"method", &Summary::method, &CellResult::method, "mechanism",
                       &Summary::mechanism};
constexpr Axis mechanisms{"mechanism", &Summary::mechanism, &CellResult::mechanism, "method",
                          &Summary::method};

// A name in full, or a label that has one point. "method:" or "mechanism:" may go before it.
std::pair<Axis, std::string> reference_named(const std::vector<Summary>& summaries,
                                             const std::string& typed) {
  std::map<std::string, std::pair<Axis, std::string>> named;
  std::map<std::string, std::pair<Axis, std::string>> labelled;
  std::set<std::string> all;
  for (const Axis& axis : {methods, mechanisms}) {
    const std::string prefix = axis.word + std::string(":");
    for (const Summary& one : summaries) {
      const std::string& name = one.*axis.name;
      const std::string& label = (one.first_cell().*axis.setup)->label;
      all.insert(prefix + name);
      if (typed == name || typed == prefix + name) named.try_emplace(prefix + name, axis, name);
      if (typed == label || typed == prefix + label)
        labelled.try_emplace(prefix + name, axis, name);
    }
  }
  const auto& found = named.empty() ? labelled : named;
  if (found.size() == 1) return found.begin()->second;
  std::vector<std::string> choices;
  for (const std::string& name : all) {
    if (found.empty() || found.contains(name)) choices.push_back('"' + name + '"');
  }
  throw BadInput("\"" + typed + "\" names " + (found.empty() ? "no" : "more than one") +
                 " method or mechanism; choose from " + joined(choices));
}

struct Contrast {
  std::size_t pairs = 0;
  std::size_t tasks = 0;
  std::size_t missing_tasks = 0;
  std::size_t missing_pairs = 0;
  Differences values;
  Differences errors;

  void add(const Summary& summary, const std::vector<RowPair>& rows) {
    pairs += rows.size();
    ++tasks;
    if (rows.empty()) ++missing_tasks;
    if (!rows.empty()) missing_pairs += summary.planned - std::min(summary.planned, rows.size());
    for (const auto& [repeat, row, reference] : rows) {
      values.add(repeat, row->value - reference->value);
      if (!std::isfinite(row->truth) || !std::isfinite(reference->truth)) continue;
      errors.add(repeat,
                 std::abs(row->value - row->truth) - std::abs(reference->value - reference->truth));
    }
  }

  void add_row(Table& table, std::vector<Table::Item> row) const {
    const MeanAndError value = values.estimate();
    const MeanAndError error = errors.estimate();
    const bool clear = std::abs(error.mean) > error.margin(0.025);
    row.insert(row.end(), {count_item(pairs), number_item(value.mean), confidence_item(value),
                           number_item(error.mean), confidence_item(error),
                           clear ? (error.mean < 0 ? "closer" : "further") : "",
                           missing_text(missing_tasks, tasks, missing_pairs)});
    table.rows.push_back(std::move(row));
  }
};

Table contrast_table(const std::string& title, std::vector<std::string> keys) {
  const std::size_t key_columns = keys.size();
  keys.insert(keys.end(),
              {"pairs", "difference", "interval", "error", "error interval", "verdict", "missing"});
  return {title, std::move(keys), key_columns};
}

}  // namespace

double MeanAndError::margin(double risk) const {
  if (freedom < 1) return unknown;
  return standard_error * quantile(complement(boost::math::students_t(freedom), risk));
}

void Differences::add(std::size_t repeat, double difference) {
  auto& [sum, count] = sums_and_counts_[repeat];
  sum += difference;
  ++count;
}

MeanAndError Differences::estimate() const {
  if (sums_and_counts_.empty()) return {};
  const auto count = static_cast<double>(sums_and_counts_.size());
  std::vector<double> means;
  means.reserve(sums_and_counts_.size());
  for (const auto& [repeat, own] : sums_and_counts_) means.push_back(own.first / own.second);
  if (count == 1) return {means.front()};
  return {tally::mean(means), std::sqrt(tally::variance(means) / count), count - 1};
}

std::vector<RowPair> paired_rows(const Summary& summary, const Summary& reference) {
  std::unordered_map<std::size_t, const Row*> partners;
  for (const auto& [cell, row] : reference.repeats) {
    if (row->status == Status::ok) partners.emplace(cell->repeat, row);
  }
  std::vector<RowPair> pairs;
  for (const auto& [cell, row] : summary.repeats) {
    const auto partner = partners.find(cell->repeat);
    if (row->status != Status::ok || partner == partners.end()) continue;
    pairs.push_back({cell->repeat, row, partner->second});
  }
  return pairs;
}

Table::Item confidence_item(const MeanAndError& estimate) {
  const double margin = estimate.margin(0.025);
  return std::isnan(margin) ? "" : interval_item(estimate.mean - margin, estimate.mean + margin);
}

std::vector<Table> paired_tables(const CellList& cells, const std::string& name) {
  const std::vector<Summary> summaries = summarise(cells);
  const auto chosen = reference_named(summaries, name);
  const Axis& axis = chosen.first;
  const auto place_of = [&](const Summary& one) {
    return sample_key(one) + '\0' + one.*axis.other_name + '\0' + one.metric + '\0' + one.unit;
  };
  std::unordered_map<std::string, const Summary*> references;
  for (const Summary& one : summaries) {
    if (one.*axis.name == chosen.second) references.emplace(place_of(one), &one);
  }

  const std::string title = "Paired differences from " + chosen.second;
  Table each =
      contrast_table(title, {"source", "samples", axis.other_word, "metric", "unit", axis.word});
  std::map<std::vector<std::string>, Contrast> pooled;
  Summaries shown;
  std::size_t unpaired = 0;
  for (const Summary& one : summaries) {
    const auto reference = references.find(place_of(one));
    if (reference == references.end() || reference->second == &one || one.is_aside()) continue;
    const std::vector<RowPair> rows = paired_rows(one, *reference->second);
    if (axis.name == methods.name) pooled[{one.metric, one.unit, one.method}].add(one, rows);
    if (rows.empty()) {
      ++unpaired;
      continue;
    }
    shown.push_back(&one);
    Contrast contrast;
    contrast.add(one, rows);
    contrast.add_row(each, {one.source, count_item(one.samples), one.*axis.other_name, one.metric,
                            one.unit, one.*axis.name});
  }
  need(!each.rows.empty(), "no other " + std::string(axis.word) +
                               " gave a metric on the same draws as \"" + chosen.second + "\"");
  Table overall = contrast_table(title + ", over all tasks", {"metric", "unit", "method"});
  for (const auto& [keys, contrast] : pooled) {
    if (contrast.tasks > 1) contrast.add_row(overall, {keys.begin(), keys.end()});
  }
  each.compact(5);
  overall.compact(2);
  if (unpaired > 0) {
    each.note("left out, as no repeat gave a number on both sides: " + counted(unpaired, "row"));
  }
  note_secrets(each, shown);
  std::vector tables{each};
  if (!overall.rows.empty()) tables.push_back(overall);
  for (Table& table : tables) explain_missing(table);
  tables.back().note("intervals: 95%, from the spread between repeats, so they need two or more");
  if (std::ranges::count(each.header, "error") > 0) {
    tables.back().notes.emplace_back("error: how much further from the truth, on average");
  }
  return tables;
}

}  // namespace leaklab::host
