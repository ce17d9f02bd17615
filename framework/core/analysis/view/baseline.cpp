// Whether estimators have got worse since earlier results.
#include <fmt/format.h>

#include <cmath>
#include <set>
#include <unordered_map>

#include "text/nearest.hpp"
#include "view/differences.hpp"

namespace leaklab::host {
namespace {

// Half goes to the tests of single tasks and half to those over all tasks, in equal shares.
constexpr double risk_of_false_alarm = 0.05;

double in_nats(double value, const Row& row) {
  return row.unit == "bits" ? value * std::log(2) : value;
}

double error_of(const Row& row) { return in_nats(std::abs(row.value - row.truth), row); }

double variance_of(const Row& row) {
  const double width = std::isinf(row.high) ? 2 * (row.value - row.low) : row.high - row.low;
  return std::pow(in_nats(width, row) / (2 * 1.96), 2);
}

// Names show only what varies within one file, so tasks are matched by their parameters.
std::string task_identity(const Summary& one) {
  return identity_of(*one.first_cell().source) + '\0' + std::to_string(one.samples) + '\0' +
         identity_of(*one.first_cell().mechanism) + '\0' + one.metric + '\0';
}

enum class Trend : std::uint8_t { same, better, worse };

// One estimator's errors now and before, on one task or on several.
class Change {
 public:
  void add(const Summary& now, const Summary& before) {
    ++tasks_;
    const std::vector<RowPair> pairs = paired_rows(now, before);
    std::set<std::size_t> worked;
    for (const auto& [cell, row] : before.repeats) {
      if (row->status == Status::ok) worked.insert(cell->repeat);
    }
    for (const auto& [cell, row] : now.repeats) {
      if (row->status != Status::ok && worked.contains(cell->repeat)) ++lost_;
    }
    for (const auto& [repeat, row, reference] : pairs) {
      if (!std::isfinite(error_of(*reference)) || !std::isfinite(row->truth)) continue;
      growth_.add(repeat, error_of(*row) - error_of(*reference));
      error_now_ += error_of(*row);
      error_before_ += error_of(*reference);
      variance_ += variance_of(*row) + variance_of(*reference);
      ++pairs_;
    }
  }

  bool can_be_judged() const { return pairs_ > 0 || lost_ > 0; }
  bool noise_is_unknown() const { return pairs_ > 0 && !std::isfinite(growth().standard_error); }
  std::size_t tasks() const { return tasks_; }

  Trend verdict(double risk, double tolerance) const {
    if (lost_ > 0) return Trend::worse;
    const MeanAndError change = growth();
    const double margin = noise_is_unknown() ? 0 : change.margin(risk);
    if (std::abs(change.mean) - margin <= tolerance) return Trend::same;
    return change.mean > 0 ? Trend::worse : Trend::better;
  }

  void add_row(Table& table, std::vector<Table::Item> row, Trend verdict) const {
    std::string words = std::array{"same", "better", "worse"}.at(static_cast<std::size_t>(verdict));
    if (lost_ > 0) words += ": no number in " + counted(lost_, "cell");
    const auto pairs = static_cast<double>(pairs_);
    row.insert(row.end(),
               {words, number_item(error_before_ / pairs), number_item(error_now_ / pairs),
                number_item(growth().mean), confidence_item(growth())});
    table.rows.push_back(std::move(row));
  }

 private:
  // One repeat shows no spread, so the estimates' own intervals stand in for it.
  MeanAndError growth() const {
    constexpr double as_if_normal = 1e6;
    const MeanAndError found = growth_.estimate();
    if (found.freedom > 0) return found;
    return {found.mean, std::sqrt(variance_) / static_cast<double>(pairs_), as_if_normal};
  }

  Differences growth_;
  double error_now_ = 0;
  double error_before_ = 0;
  double variance_ = 0;
  std::size_t pairs_ = 0;
  std::size_t tasks_ = 0;
  std::size_t lost_ = 0;
};

using Match = std::pair<const Summary*, const Summary*>;

// A method matches by its parameters, or else by its name: a changed setting is worth testing.
std::vector<Match> matches_of(const std::vector<Summary>& now, const std::vector<Summary>& before) {
  std::unordered_map<std::string, const Summary*> earlier;
  for (const Summary& one : before) {
    if (!one.is_information()) continue;
    earlier.emplace(task_identity(one) + identity_of(*one.first_cell().method), &one);
    earlier.emplace(task_identity(one) + one.method, &one);
  }
  std::vector<Match> matches;
  for (const Summary& one : now) {
    auto found = earlier.find(task_identity(one) + identity_of(*one.first_cell().method));
    if (found == earlier.end()) found = earlier.find(task_identity(one) + one.method);
    if (found != earlier.end()) matches.emplace_back(&one, found->second);
  }
  return matches;
}

Table change_table(const std::string& title, std::vector<std::string> keys) {
  const std::size_t key_columns = keys.size() + 1;
  keys.insert(keys.end(), {"verdict", "error before", "error now", "change", "interval"});
  return {title, std::move(keys), key_columns};
}

void note_left_out(Table& table, const std::vector<Summary>& summaries, std::size_t compared,
                   const char* whose) {
  const auto all =
      static_cast<std::size_t>(std::ranges::count_if(summaries, &Summary::is_information));
  if (all <= compared) return;
  table.notes.push_back(
      fmt::format("not compared, for want of a match or a truth: {} of {} {} estimates",
                  all - compared, all, whose));
}

}  // namespace

BaselineReport against_baseline(const CellList& cells, const CellList& baseline, double tolerance) {
  const std::vector<Summary> now = summarise(cells);
  const std::vector<Summary> before = summarise(baseline);
  std::vector<std::pair<const Summary*, Change>> singles;
  std::map<std::pair<std::string, std::string>, Change> pooled;
  for (const auto& [one, earlier] : matches_of(now, before)) {
    Change change;
    change.add(*one, *earlier);
    if (!change.can_be_judged()) continue;
    singles.emplace_back(one, change);
    pooled[{one->metric, one->method}].add(*one, *earlier);
  }
  need(!singles.empty(),
       "nothing can be compared with the baseline: that takes the same estimator on the "
       "same source, samples and mechanism in both, and a known truth");

  BaselineReport report;
  const auto judge = [&](const Change& change, std::size_t tests) {
    const Trend verdict =
        change.verdict(risk_of_false_alarm / 2 / static_cast<double>(tests), tolerance);
    report.worse = report.worse || verdict == Trend::worse;
    return verdict;
  };
  Table overall =
      change_table("Absolute error in nats against the baseline", {"metric", "estimator", "tasks"});
  for (const auto& [key, change] : pooled) {
    change.add_row(overall, {key.first, key.second, count_item(change.tasks())},
                   judge(change, pooled.size()));
  }
  Table changed =
      change_table("Tasks that changed", {"source", "samples", "mechanism", "metric", "estimator"});
  for (const auto& [one, change] : singles) {
    const Trend verdict = judge(change, singles.size());
    if (verdict == Trend::same || singles.size() == pooled.size()) continue;
    change.add_row(
        changed, {one->source, count_item(one->samples), one->mechanism, one->metric, one->method},
        verdict);
  }
  note_left_out(overall, now, singles.size(), "new");
  note_left_out(overall, before, singles.size(), "baseline");
  if (std::ranges::any_of(singles, [](const auto& one) { return one.second.noise_is_unknown(); })) {
    overall.notes.emplace_back(
        "with one repeat and no interval, any change beyond the tolerance counts");
  }
  overall.compact(1);
  changed.compact(4);
  report.tables.push_back(overall);
  if (!changed.rows.empty()) report.tables.push_back(changed);
  return report;
}

}  // namespace leaklab::host
