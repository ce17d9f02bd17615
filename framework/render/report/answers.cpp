// What a report opens with: the best mechanism at each budget, and the best estimator.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "evidence/words.hpp"
#include "report/parts.hpp"

namespace leaklab::host {
namespace {

// A file is recorded by its absolute path, and a table in memory by a name.
bool reads_only_files(const Results& results) {
  for (const auto& [key, text] : results.provenance) {
    if (!key.starts_with("inputs")) continue;
    std::istringstream lines(text);
    for (std::string hash, path; lines >> hash && std::getline(lines >> std::ws, path);) {
      if (!path.starts_with('/')) return false;
    }
  }
  return true;
}

// A point is one repeat's cell, and another repeat may have missed. "" if none did.
std::string missed_text(const Frontier::Point& point) {
  const std::size_t count = point.missed_repeats;
  if (count == 0 && !point.missed_budget) return "";
  const bool in_some = count > 0 && count < point.tuned_repeats;
  return std::string(name_of(Verdict::not_met)) +
         (in_some ? fmt::format(" in {} of {} repeats", count, point.tuned_repeats) : "");
}

std::string first_warnings(const CellResult& cell) {
  for (const Row& row : cell.rows) {
    if (std::string warnings = warnings_of(row); !warnings.empty()) return warnings;
  }
  return "";
}

// The leakage keeps all its digits, so that the page compares it with a budget as `compare` does.
Json point_json(const Frontier::Point& point, const Results& results, bool can_release,
                Shared& setups, Shared& words) {
  const CellResult& cell = *point.cell;
  const Evidence& evidence = point.figure.evidence;
  return {
      setups.setup("mechanism", point.mechanism, *cell.mechanism),
      {point.name(), cell.id, missed_text(point), point.utility_is_mean, short_text(point.leakage),
       short_text(point.utility), !std::isnan(upper_bound_of(point.figure)),
       json_number(to_own_unit(cell, results)), cell.tuned ? Json(cell.repeat) : Json()},
      {json_number(point.leakage), plotted_number(point.utility), plotted_number(point.figure.low),
       plotted_number(point.figure.high),
       plotted_number(budget_of(cell, Budget::On::leakage).value_or(unknown))},
      {words.word(std::string(standing_of(point.figure))), words.word(standing_text(point.figure)),
       words.word(evidence.law == Evidence::Law::source ? "" : evidence.about),
       words.word(judged_rows_text(evidence)), words.word(point.uselessness), words.word(cell.file),
       words.word(can_release ? release_command(cell) : ""), words.word(first_warnings(cell))}};
}

}  // namespace

Json frontiers_json(const Comparison& comparison, Shared& setups, Shared& words) {
  const bool from_files = reads_only_files(*comparison.results);
  Json list = Json::array();
  for (const Frontier& frontier : comparison.frontiers) {
    if (frontier.points.size() < 2 && frontier.budgets.empty()) continue;
    Json points = Json::array();
    for (const Frontier::Point& point : frontier.points) {
      points.push_back(point_json(point, *comparison.results, from_files, setups, words));
    }
    const Setup& source = *frontier.points.front().cell->source;
    list.push_back({{"source", setups.setup("source", frontier.source, source)},
                    {"samples", frontier.samples},
                    {"metric", frontier.metric},
                    {"method", frontier.method},
                    {"lowerIsBetter", frontier.lower_is_better},
                    {"points", std::move(points)},
                    {"efficient", frontier.efficient},
                    {"budgets", frontier.budgets}});
  }
  return list;
}

Json ranking_json(const Comparison& comparison) {
  Json list = Json::array();
  for (const Accuracy& one : comparison.ranking) {
    const auto& repeats = comparison.summaries.at(one.worst).repeats;
    const auto& [cell, row] = *std::ranges::max_element(repeats, {}, [](const auto& repeat) {
      const Row& own = *repeat.second;
      return std::pair(own.status == Status::ok, std::abs(own.value - own.truth));
    });
    list.push_back({{"tasks", one.tasks},
                    {"answered", one.answered},
                    {"solved", one.solved},
                    {"missing", one.missing_repeats},
                    {"rmse", plotted_number(one.rmse)},
                    {"rmseText", short_text(one.rmse)},
                    {"seconds", plotted_number(one.seconds)},
                    {"worst", one.worst},
                    {"value", plotted_number(row->value)},
                    {"cell", cell->id},
                    {"file", cell->file}});
  }
  return list;
}

}  // namespace leaklab::host
